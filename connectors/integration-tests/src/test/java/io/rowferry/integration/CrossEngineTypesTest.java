package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.postgres.PostgresTypesTest;
import io.rowferry.connectors.sqlite.SqliteTypesTest;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TypeTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** PostgreSQL's and SQLite's types in other engines. */
class CrossEngineTypesTest {
  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "SQLITE"})
  void everyPostgresTypeComesBackFromAnotherStore(SqlEngine other) {
    // The type "char" silently keeps only the first byte of a text, so no other type may be copied
    // into it.
    TypeTable table = TypeTable.of(PostgresTypesTest.PORTABLE.replace("\"char\"", "text"));
    Db source = table.fill(POSTGRES.create());
    Db there = other.create();
    Db back = POSTGRES.create(table.definition());
    Copy.of(source, there, "t").run();
    Copy.of(there, back, "t").run();
    assertThat(PostgresTypesTest.read(table, back))
        .containsExactlyElementsOf(PostgresTypesTest.read(table, source));
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL,float8,NaN",
    "MYSQL,float8,Infinity",
    "MYSQL,float8,-0",
    "SQLITE,float8,NaN",
    "SQLITE,float8,-0",
    "MYSQL,numeric,1e-31",
    "MYSQL,numeric,1e35",
    "MYSQL,numeric,NaN",
    "SQLITE,numeric(9),NaN",
    "MYSQL,date,0001-01-01 BC"
  })
  void aPostgresValueIsKeptOrRefusedByName(SqlEngine other, String type, String value) {
    String definition = "CREATE TABLE t(id int PRIMARY KEY, v " + type + ")";
    Db source = POSTGRES.create(definition, "INSERT INTO t VALUES (7, '" + value + "')");
    Db there = other.create();
    if (Copy.of(source, there, "t").with("maxRejects", 1).run().rejected() == 1) {
      assertThat(there.rows("SELECT row_key, column_name FROM rowferry_rejects"))
          .containsExactly("id=7|v");
    } else {
      Db back = POSTGRES.create(definition);
      Copy.of(there, back, "t").run();
      assertThat(back.rows("SELECT v::text FROM t"))
          .isEqualTo(source.rows("SELECT v::text FROM t"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void everySqliteTypeComesBackFromAnotherStore(SqlEngine other) {
    TypeTable table = TypeTable.of(SqliteTypesTest.PORTABLE);
    Db source = table.fill(SQLITE.create());
    Db there = other.create();
    Db back = SQLITE.create(table.definition());
    Copy.of(source, there, "t").run();
    Copy.of(there, back, "t").run();
    assertThat(SqliteTypesTest.read(table, back))
        .containsExactlyElementsOf(SqliteTypesTest.read(table, source));
  }

  @Test
  void aSqliteBooleanInWordsGoesIntoANumberOrABit() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t(a BOOLEAN, b BOOLEAN)",
            "INSERT INTO t VALUES ('true', 'F'), ('FALSE', 't')");
    Db sink = MYSQL.create("CREATE TABLE t(a tinyint(1), b bit(1))");

    assertThat(Copy.of(source, sink, "t").with("verify", true).run().verification().equal())
        .isTrue();
    assertThat(sink.rows("SELECT a + 0, b + 0 FROM t")).containsExactly("0|1", "1|0");
  }
}
