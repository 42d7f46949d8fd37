package io.rowferry.integration;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every construct on the allow-lists gives the same results on both engines, on awkward values. */
class TranslatedViewsTest {
  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void fromMySql(SqlEngine source) {
    TranslationCases.check("mysql.txt", source, SqlEngine.POSTGRES);
  }

  @Test
  void fromSqlite() {
    TranslationCases.check("sqlite.txt", SqlEngine.SQLITE, SqlEngine.POSTGRES);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void fromPostgres(SqlEngine target) {
    TranslationCases.check("postgres.txt", SqlEngine.POSTGRES, target);
  }
}
