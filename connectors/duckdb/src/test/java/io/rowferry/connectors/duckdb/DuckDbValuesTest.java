package io.rowferry.connectors.duckdb;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Address;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Copies between DuckDB files, with the default settings. */
class DuckDbValuesTest {
  private static final TestDialect DUCKDB = DuckDbTestDialect.DUCKDB;

  @Test
  void everyTypeComesThroughTheAppenderOrACast() {
    Db source =
        DUCKDB.create(
            "CREATE TABLE a(id int PRIMARY KEY, b boolean, i1 tinyint, i8 bigint, d1 decimal(2,2), d2 decimal(9,1), d3 decimal(18,0),"
                + " d4 decimal(38,10), f float, g double, s text, y blob, dt date, tm time, ts timestamp, tz timestamptz, u uuid, j json)",
            "INSERT INTO a VALUES (1, true, -128, -9223372036854775808, -0.05, 99999999.9, -999999999999999999,"
                + " '-1234567890123456789012345678.0123456789', 0.1, '-0', 'é' || chr(0), '\\x00\\xff', '0044-03-15 (BC)', '24:00:00',"
                + " '0001-12-31 (BC) 23:59:59.5', '1500-01-01 00:00:00.000001+00', 'ffffffff-0000-4000-8000-00000000000a', '{\"a\": 1}'),"
                + " (2, false, 0, 0, 0, 0, 0, 0, 'nan', '-inf', '', '', 'infinity', '00:00:00.000001', '-infinity', '12024-01-01 00:00:00+00', NULL, 'null')",
            "INSERT INTO a(id) VALUES (3)",
            "CREATE TABLE b(id int, h hugeint, uh uhugeint, ub ubigint, e enum('z','a''b'), l text[], st struct(a int, \"b c\" text),"
                + " m map(text, double), iv interval, bt bit, ns timestamp_ns, sec timestamp_s, c text COLLATE nocase, twice int AS (id * 2))",
            "INSERT INTO b VALUES (1, '-170141183460469231731687303715884105728', '340282366920938463463374607431768211455', 18446744073709551615,"
                + " 'a''b', ['a,b', NULL, 'NULL', '', ' [x''\\'], {a: 1, \"b c\": '}'}, map {'k=': 0.1}, '1 month 2 days 00:00:03.5', '0101',"
                + " '2024-01-01 00:00:00.123456789', '0044-03-15 (BC) 01:00:00', 'Aa')");
    Db sink = DUCKDB.create();
    Copy.of(source, sink).with("source.tables", "*").runVerified();
    for (String table : List.of("a", "b")) {
      String values = "SELECT CAST(r AS text) FROM " + table + " r";
      assertThat(sink.rows(values)).isNotEmpty().isEqualTo(source.rows(values));
    }
    assertThat(sink.rows("SELECT len(l), l[2] IS NULL, l[3] FROM b WHERE c = 'aA'"))
        .containsExactly("5|true|NULL");
  }

  /** PostgreSQL sends most of these as numbers, and the extreme ones as text. */
  @Test
  void postgresValuesReachEveryTypeThatHoldsThem() {
    String columns =
        "CREATE TABLE t(id int PRIMARY KEY, i2 smallint, i8 bigint, h %s, d1 decimal(4,2), d2 decimal(9,0), d3 decimal(18,9), f %s, g double precision, wide %s, dt date, tm time, ts timestamp, ms %s, tz timestamptz)";
    String[] rows = {
      "INSERT INTO t VALUES (1, -32768, 9223372036854775807, -5, -0.05, 999999999, -999999999.999999999, 0.1, '-0', 0.5, '1969-12-31', '23:59:59.999999', '1969-12-31 23:59:59.000001', '0001-01-01 00:00:00.125', '9999-12-31 23:59:59.5+00')",
      "INSERT INTO t VALUES (2, 0, 0, 0, 0, 0, 0, 'NaN', '-Infinity', 'Infinity', 'infinity', '24:00:00', '-infinity', '12024-01-01 00:00:00', 'infinity')",
      "INSERT INTO t(id) VALUES (3)"
    };
    Db source =
        POSTGRES.create(columns.formatted("bigint", "real", "real", "timestamp(3)")).run(rows);
    String table = columns.formatted("hugeint", "real", "double", "timestamp_ms");
    Db sink = DUCKDB.create(table);
    Copy.of(source, sink, "t").runVerified();
    String values = "SELECT CAST(r AS text) FROM t r";
    assertThat(sink.rows(values)).hasSize(3).isEqualTo(DUCKDB.create(table).run(rows).rows(values));
  }

  @Test
  void aTableWithoutItsKeyIsStillMergedAndRepairedByIt() {
    Db source = DUCKDB.create("CREATE TABLE t(id int PRIMARY KEY, v int)").fill("t", 4, "n, n");
    Db sink = DUCKDB.create();
    Copy copy =
        Copy.of(source, sink, "t")
            .with("mode", "incremental")
            .with("incremental.deleteMissing", true);
    assertThat(copy.run().warnings()).singleElement().asString().contains("createKeys=true");
    assertThat(
            sink.rows(
                "SELECT 1 FROM duckdb_constraints() WHERE table_name = 't' AND constraint_type = 'PRIMARY KEY'"))
        .isEmpty();
    source.run("UPDATE t SET v = 0 WHERE id = 1", "DELETE FROM t WHERE id = 2");
    copy.run();
    assertThat(sink.all("t")).containsExactly("1|0", "3|3", "4|4");
    sink.run("UPDATE t SET v = 9 WHERE id = 3", "INSERT INTO t VALUES (8, 8)");
    assertThat(copy.with("repair", true).verify().equal()).isTrue();
    assertThat(sink.all("t")).containsExactly("1|0", "3|3", "4|4");
  }

  /** The appender reuses its buffer after 2048 rows, with the bytes of the longer texts in it. */
  @Test
  void aCheckSeesAShortTextAsItIs() {
    String rows =
        "CREATE TABLE t AS SELECT range AS id, if(range < 2048, 'longer one', 'no') AS s FROM range(2100)";
    Db source = DUCKDB.create(rows);
    Db allowed =
        DUCKDB.create("CREATE TABLE t(id bigint, s text CHECK (s = 'no' OR s = 'longer one'))");
    Copy.of(source, allowed, "t").run();
    assertThat(allowed.rows("SELECT count(*) FROM t WHERE s = 'no'")).containsExactly("52");

    Db forbidden = DUCKDB.create("CREATE TABLE t(id bigint, s text CHECK (s <> 'no'))");
    assertThat(Copy.of(source, forbidden, "t").failure()).contains("CHECK");
    assertThat(forbidden.all("t")).isEmpty();
  }

  @Test
  void aReloadKeepsTheTablesDefinitionAndItsViews() {
    Db source = DUCKDB.create("CREATE TABLE t AS SELECT 2 AS id, 'b' AS s");
    Db sink =
        DUCKDB.create(
            "CREATE TABLE t(id int PRIMARY KEY, s text COLLATE nocase DEFAULT 'x')",
            "INSERT INTO t VALUES (1, 'a')",
            "COMMENT ON COLUMN t.s IS 'kept'",
            "CREATE VIEW seen AS FROM t");
    String described =
        "SELECT sql, c.comment FROM duckdb_tables() JOIN duckdb_columns() c USING (table_name) WHERE table_name = 't' AND column_name = 's'";
    List<String> before = sink.rows(described);
    Copy.of(source, sink, "t").run();
    assertThat(sink.rows(described)).isEqualTo(before);
    assertThat(sink.all("seen")).containsExactly("2|b");

    sink.run("CREATE INDEX by_s ON t(s)");
    Copy.of(source.run("UPDATE t SET id = 3"), sink, "t").run();
    assertThat(sink.all("seen")).containsExactly("3|b");
    assertThat(sink.rows(DUCKDB.indexesQuery("t"))).containsExactly("by_s");
  }

  @Test
  void aSequenceIsFoundByAnyNameAndMovedByItsOwnStep() {
    Db source = DUCKDB.create("CREATE TABLE t AS SELECT 10 AS up, -4 AS down");
    Db sink =
        DUCKDB.create(
            "CREATE SCHEMA s",
            "CREATE SEQUENCE s.\"a b\" START 5 INCREMENT 2",
            "CREATE SEQUENCE falling INCREMENT -1",
            "CREATE TABLE t(up int DEFAULT nextval('s.\"a b\"'), down int DEFAULT nextval('falling'))");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    copy.run();
    assertThat(sink.run("INSERT INTO t DEFAULT VALUES").all("t")).containsExactly("10|-4", "11|-5");
  }

  @Test
  void anErrorLateInAResultFailsTheRun() {
    Db sink = DUCKDB.create();
    assertThat(
            Copy.of(
                    DUCKDB.create("CREATE TABLE t AS SELECT range AS id FROM range(400000)"),
                    sink,
                    "t")
                .with(
                    "source.columns", "CASE WHEN id = 390000 THEN error('boom') ELSE id END AS id")
                .with("chunkRows", 1_000_000)
                .failure())
        .contains("boom");
    assertThat(sink.tables()).doesNotContain("t");
  }

  @Test
  void aJobsSqlReachesNoOtherFile() throws IOException {
    Path other = Files.writeString(DuckDbTestDialect.newFile("other.csv"), "a\n1\n");
    assertThat(
            Copy.of(DUCKDB.create(), DUCKDB.create())
                .with("source.query", "SELECT * FROM read_csv('" + other + "')")
                .with("sink.table", "t")
                .failure())
        .contains("disabled");
  }

  @Test
  void aPlanCreatesNoFileAndASchemaMayBeNamedLikeTheFile() {
    Path file = DuckDbTestDialect.newFile("sales.duckdb");
    Db sink = DuckDbTestDialect.DUCKDB.at(file);
    Copy copy =
        Copy.of(DUCKDB.create("CREATE TABLE t AS SELECT 1 AS id"), sink, "t")
            .with("sink.table", "sales.t");
    copy.plan();
    assertThat(file).doesNotExist();
    copy.run();
    copy.runVerified();
    assertThat(sink.all("sales.sales.t")).containsExactly("1");
    copy.with("sink.table", "temp.t").runVerified();
    assertThat(sink.all("sales.temp.t")).containsExactly("1");
  }

  @Test
  void aBadAddressIsRefusedWithItsCause() {
    Db source = DUCKDB.create("CREATE TABLE t AS SELECT 1 AS id");
    String url = "jdbc:duckdb:" + DuckDbTestDialect.newFile("new.duckdb");
    assertThat(Copy.to(source, "jdbc:duckdb:", "t").failure()).contains("must name a file");
    assertThat(
            Copy.to(source, url, "t")
                .with("sink.parameters", Map.of("memoryLimit", "lots"))
                .failure())
        .contains("memoryLimit");
    assertThat(
            Copy.to(source, url, "t")
                .with("sink.parameters", Map.of("createKey", "true"))
                .failure())
        .contains("Did you mean createKeys?");
    assertThat(Copy.of(Address.of(url), source, "t").failure()).contains("does not exist");
  }
}
