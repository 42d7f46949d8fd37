package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import io.rowferry.testkit.contract.ShortFormInCi;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@ShortFormInCi
class SqliteVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return SQLITE;
  }

  @Test
  void anotherProgramsFormatIsEqualAndNonsenseIsAChange() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY, ts timestamp, b boolean, n numeric, d float8)",
            "INSERT INTO t VALUES (1, '2024-05-06 07:08:00', true, 1180591620717411303424, 2), (2, '2024-05-06', false, 0, 0)");
    sink.run(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, ts DATETIME, b BOOLEAN, n NUMERIC, d REAL)",
        "INSERT INTO t VALUES (1, '2024-05-06T07:08', 'true', 1180591620717411303424.0, 2), (2, 'soon', '', '', 'none')");

    assertThat(differences(Copy.of(source, sink, "t").verify()))
        .containsExactly("t CHANGED id=2 [ts, b, n, d]");
  }

  @Test
  void sourceAndSinkMayBeOneFile() {
    sink.run(
        "CREATE TABLE a (n int)",
        "CREATE TABLE b (n int)",
        "INSERT INTO a VALUES (1), (2)",
        "INSERT INTO b VALUES (3)");

    assertThat(repaired(Copy.of(sink, sink, "a").with("sink.table", "b")))
        .containsExactly(2L, 0L, 1L);
    assertThat(sink.all("b")).containsExactly("1", "2");
  }

  @Test
  void manyTablesAreSplitIntoGroupsAndAllRepairedThoughFewAreListed() {
    String[] tables =
        IntStream.range(0, 450)
            .mapToObj(n -> "CREATE TABLE t" + n + " (id INTEGER PRIMARY KEY)")
            .toArray(String[]::new);
    Db source =
        create(tables)
            .run(
                IntStream.range(0, 450)
                    .filter(n -> n % 2 == 0)
                    .mapToObj(n -> "INSERT INTO t" + n + " VALUES (1)")
                    .toArray(String[]::new));
    sink.run(tables);

    VerificationResult result =
        Copy.of(source, sink).with("source.tables", List.of("*")).with("repair", true).verify();

    assertThat(result.found().tables()).isEqualTo(450);
    assertThat(result.found().differingTables())
        .isEqualTo(225)
        .isGreaterThan(result.found().differing().size());
    assertThat(requireNonNull(result.repair()).inserted()).isEqualTo(225);
    assertThat(result.equal()).isTrue();
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(SQLITE);
  }
}
