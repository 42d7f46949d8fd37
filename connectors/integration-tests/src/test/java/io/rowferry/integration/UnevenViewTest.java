package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.api.Test;

/**
 * Tests views whose rows would be missed or repeated if they were split into ranges of a column.
 */
class UnevenViewTest {
  private final Db sink = SqlEngine.SQLITE.create();

  @Test
  void aCompoundOfNumbersAndTextInSqliteLosesNoRow() {
    Db source =
        SqlEngine.SQLITE
            .create(
                "CREATE TABLE a(id INTEGER)",
                "CREATE TABLE b(code TEXT)",
                "CREATE VIEW v AS SELECT id FROM a UNION ALL SELECT code FROM b")
            .fill("a", 500, "n")
            .fill("b", 500, "n");
    Copy copy = Copy.of(source, sink, "v").with("chunkRows", 70);

    assertThat(copy.run().rows()).isEqualTo(1000);
    assertThat(copy.with("source.splitColumn", "id").run().rows()).isEqualTo(1000);
    assertThat(sink.all("v")).isEqualTo(source.all("v"));
  }

  @Test
  void aViewThatCallsAVolatileFunctionInPostgresIsReadOnce() {
    Db source =
        SqlEngine.POSTGRES
            .create(
                "CREATE TABLE t(id int)",
                "CREATE FUNCTION \"Dice\"() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN random() * 1000; END'",
                "CREATE VIEW varying AS SELECT \"Dice\"() AS bucket, id FROM t",
                "CREATE VIEW steady AS SELECT abs(id) AS id FROM t")
            .fill("t", 1000, "n");

    Copy.of(source, sink, "varying").with("chunkRows", 100).run();

    assertThat(sink.rows("SELECT id FROM varying")).isEqualTo(source.all("t"));
    assertThat(Copy.of(source, sink, "steady").with("chunkRows", 100).run().chunks())
        .isGreaterThan(5);
  }

  @Test
  void aViewThatCallsAStoredFunctionInMySqlIsReadOnce() {
    Db source =
        SqlEngine.MYSQL
            .create(
                "CREATE TABLE t(id int)",
                "CREATE FUNCTION dice() RETURNS int NO SQL RETURN floor(rand() * 1000)",
                "CREATE VIEW v AS SELECT dice() AS bucket, id FROM t")
            .fill("t", 1000, "n");

    Copy.of(source, sink, "v").with("chunkRows", 100).run();

    assertThat(sink.rows("SELECT id FROM v")).isEqualTo(source.all("t"));
  }
}
