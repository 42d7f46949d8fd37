package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two user-defined types with the same name are not assumed to be equal. */
class PostgresUserTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TYPE x AS (a int, b int)          | TYPE x AS (b int, a int)          | x   | (1,2)
          TYPE x AS (a numeric(9,3))        | TYPE x AS (a numeric(9,1))        | x[] | {(1.234)}
          TYPE x AS RANGE (subtype = timestamp) | TYPE x AS RANGE (subtype = date) | x | [2024-01-01 10:00,)
          """)
  void aTypeThatIsMadeOtherwiseInTheSinkIsRefused(
      String here, String there, String type, String value) {
    String table = "CREATE TABLE t(id int PRIMARY KEY, v " + type + ")";
    Db source = postgres("CREATE " + here, table, "INSERT INTO t VALUES (1, '" + value + "')");
    Db different = postgres("CREATE " + there);
    Db same = postgres("CREATE " + here);

    assertThat(Copy.of(source, different, "t").failure()).contains("public.x", "in the source but");
    assertThat(Copy.of(source, different.run(table), "t").failure()).contains("in the source but");
    assertThat(different.all("t")).isEmpty();
    Copy.of(source, same, "t").runVerified();
    assertThat(same.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aDomainOrAnEnumOfTheSameNameChangesNoValue() {
    Db source =
        postgres(
            "CREATE DOMAIN d AS numeric(9,3)",
            "CREATE TYPE e AS ENUM ('a', 'b')",
            "CREATE TABLE t(v d)",
            "CREATE TABLE u(v e)",
            "INSERT INTO t VALUES (1.234)",
            "INSERT INTO u VALUES ('b')");
    Db sink = postgres("CREATE DOMAIN d AS numeric(9,1)", "CREATE TYPE e AS ENUM ('c', 'a')");

    assertThat(Copy.of(source, sink, "t").failure())
        .contains("domain of (numeric(9,3))", "domain of (numeric(9,1))");
    assertThat(Copy.of(source, sink.run("CREATE TABLE t(v d)"), "t").failure()).contains("1.234");
    assertThat(Copy.of(source, sink, "u").failure()).contains("\"b\"");
    Copy.of(source, sink.run("ALTER TYPE e ADD VALUE 'b' BEFORE 'c'"), "u").run();
    assertThat(List.of(sink.all("t"), sink.all("u"))).containsExactly(List.of(), List.of("b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          daterange   | [2024-01-01,2024-02-01)  | [2024-01-01 10:00,)
          tsrange     | ["2024-01-01 10:00:00",) | ["2024-01-01 10:00:00+02",)
          timestamp[] | {"2024-01-01 10:00:00"}  | {"2024-01-01 10:00:00.1234567"}
          """)
  void aTextThatARangeOrAnArrayWouldCutIsRefused(String type, String whole, String cut) {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v text)",
            "INSERT INTO t VALUES (1, '" + whole + "'), (2, '" + cut + "')");
    Db sink = postgres("CREATE TABLE t(id int PRIMARY KEY, v " + type + ")");
    Copy copy = Copy.of(source, sink, "t");

    assertThat(copy.failure()).contains("id=2", "would drop");
    assertThat(copy.with("maxRejects", 1).run().rejected()).isOne();
    assertThat(sink.all("t")).containsExactly("1|" + whole);
  }

  @Test
  void aTextGoesIntoACompositeOnlyIfNoPartRounds() {
    Db source = postgres("CREATE TABLE t(v text)", "INSERT INTO t VALUES ('(1.25,a)')");
    Db rounding = postgres("CREATE TYPE x AS (n numeric(3,1), date text)", "CREATE TABLE t(v x)");
    Db exact = postgres("CREATE TYPE x AS (n numeric, date text)", "CREATE TABLE t(v x)");

    assertThat(Copy.of(source, rounding, "t").failure()).contains("may round");
    Copy.of(source, exact, "t").run();
    assertThat(exact.all("t")).containsExactly("(1.25,a)");
  }

  @Test
  void aCreatedTableGainsTheExtensionsAndTypesThatItNeeds() {
    Db source =
        postgres(
            "CREATE SCHEMA ext",
            "CREATE EXTENSION citext SCHEMA ext",
            "CREATE EXTENSION hstore",
            "CREATE EXTENSION pg_trgm SCHEMA ext",
            "CREATE EXTENSION btree_gist",
            "CREATE EXTENSION fuzzystrmatch",
            "CREATE DOMAIN email AS ext.citext CHECK (VALUE LIKE '%@%')",
            "CREATE TYPE mood AS ENUM ('ok')",
            "CREATE TYPE pair AS (m mood[], n numeric(5,2))",
            "CREATE TYPE span AS RANGE (subtype = float8, subtype_diff = float8mi)",
            "CREATE TABLE t(id int PRIMARY KEY, e email, h hstore, p pair[], s span_multirange, v text DEFAULT soundex('Anne'), EXCLUDE USING gist (v WITH =))",
            "CREATE INDEX ON t USING gin (v ext.gin_trgm_ops)",
            "INSERT INTO t VALUES (1, 'A@x', 'a=>1', ARRAY['({ok},1.5)'::pair], '{[1,2)}', 'v')");
    Db sink = postgres();

    Copy.of(source, sink, "t").runVerified();

    for (String query :
        List.of(
            "TABLE t",
            "SELECT indexdef FROM pg_indexes WHERE tablename = 't'",
            "SELECT extname, extnamespace::regnamespace FROM pg_extension",
            "INSERT INTO t(id) VALUES (2) RETURNING v")) {
      assertThat(sink.rows(query)).isEqualTo(source.rows(query));
    }
  }

  @ParameterizedTest
  @CsvSource({"a b", "b"})
  void aSequenceThatIsSharedOrHasOptionsCountsAsItDid(String names) {
    List<String> tables = List.of(names.split(" ", -1));
    Db source =
        postgres(
            "CREATE TABLE a(id serial)",
            "CREATE SEQUENCE own INCREMENT 10",
            "CREATE SEQUENCE code",
            "CREATE TABLE b(id int DEFAULT nextval('a_id_seq'), step int DEFAULT nextval('own'), code text DEFAULT 'c' || nextval('code'), twice serial)",
            "ALTER SEQUENCE own OWNED BY b.step",
            "ALTER SEQUENCE code OWNED BY b.code",
            "ALTER TABLE b ALTER twice SET DEFAULT -nextval('b_twice_seq')",
            "INSERT INTO a DEFAULT VALUES",
            "INSERT INTO b DEFAULT VALUES");
    Db sink = postgres();

    assertThat(Copy.of(source, sink).with("source.tables", tables).run().warnings()).isEmpty();

    for (String table : tables) {
      String insert = "INSERT INTO " + table + " DEFAULT VALUES RETURNING *";
      assertThat(sink.rows(insert)).isEqualTo(source.rows(insert));
    }
  }

  private static Db postgres(String... statements) {
    return POSTGRES.create(statements);
  }
}
