package io.rowferry.integration;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every construct on the allow-lists gives the same results on both engines, on awkward values. */
class TranslatedViewsTest {
  @Test
  void fromMySql() {
    TranslationCases.check("mysql.txt", SqlEngine.MYSQL, SqlEngine.POSTGRES);
  }

  @Test
  @Tag("long")
  void fromMariaDb() {
    TranslationCases.check("mysql.txt", SqlEngine.MARIADB, SqlEngine.POSTGRES);
  }

  @Test
  void fromSqlite() {
    TranslationCases.check("sqlite.txt", SqlEngine.SQLITE, SqlEngine.POSTGRES);
  }

  @Test
  void fromPostgresToMySql() {
    TranslationCases.check("postgres.txt", SqlEngine.POSTGRES, SqlEngine.MYSQL);
  }

  @Test
  @Tag("long")
  void fromPostgresToMariaDb() {
    TranslationCases.check("postgres.txt", SqlEngine.POSTGRES, SqlEngine.MARIADB);
  }
}
