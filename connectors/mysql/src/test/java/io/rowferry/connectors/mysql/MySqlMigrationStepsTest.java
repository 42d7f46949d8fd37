package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.MigrationContract;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.migration.ObjectReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MySqlMigrationStepsTest implements MigrationContract {
  @Override
  public TestDialect dialect() {
    return MYSQL;
  }

  @Test
  void aViewIsComparedInTheLoadsSnapshotWhileTheSourceIsWritten() {
    Db source = shop();
    Db target = POSTGRES.create();

    MigrationReport report =
        Migrate.of(source, target)
            .with("skipVerify", true)
            .run(
                MigrationContract.at(
                    MigrationPhase.AFTER_LOAD,
                    () -> source.run("INSERT INTO child VALUES (4, 1, 'later')")));

    assertThat(Migrate.object(report, "view", "names").outcome())
        .isNotEqualTo(ObjectReport.State.MANUAL);
    assertThat(target.all("names")).containsExactly("a", "b", "c");
  }

  @Test
  void aGeneratedColumnWhoseValuesDifferGetsTheSourcesValuesAndBecomesManualWork() {
    Db source =
        create(
            "CREATE TABLE t (id int PRIMARY KEY, n int, twice int AS (n * 2) STORED)",
            "INSERT INTO t (id, n) VALUES (1, 5), (2, 6)");
    Db target = POSTGRES.create();

    MigrationReport report =
        Migrate.of(source, target)
            .run(
                MigrationContract.at(
                    MigrationPhase.AFTER_LOAD,
                    () -> target.run("UPDATE t SET n = 0 WHERE id = 1")));

    assertThat(report.summary().verdict()).isEqualTo(MigrationSummary.Verdict.MANUAL_WORK);
    assertThat(report.manual()).extracting(ObjectReport::kind).containsExactly("generated column");
    assertThat(target.all("t")).containsExactly("1|5|10", "2|6|12");
  }

  /** The ledger is put into the state that a crash between a statement and its record leaves. */
  @ParameterizedTest
  @EnumSource(
      value = MySqlTestDialect.class,
      names = {"MYSQL", "MARIADB"})
  void statementsThatCommittedWithoutTheirRecordsAreNotTakenForFailures(TestDialect server) {
    Db target = server.create();
    Migrate migration = Migrate.of(shop(), target);
    String forget =
        "UPDATE rowferry_ledger SET content = replace(content, 'DONE', 'STARTED') WHERE kind = 'step'";
    MigrationContract.stopAt(migration, MigrationPhase.LOADING);
    target.run(forget);
    MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);
    target.run(forget + " AND name NOT LIKE 'BEFORE%'");

    migration.runCleanly();

    assertThat(target.all("child")).isEqualTo(CHILDREN);
    assertThat(target.parents("child")).containsExactly("parent");
  }
}
