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

  private static Db postgres(String... statements) {
    return POSTGRES.create(statements);
  }
}
