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
import io.rowferry.workflows.migration.ReportText;
import java.util.List;
import org.junit.jupiter.api.Tag;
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
  void aNewRuleDoesNotDropRowsThatOthersHaveWritten() {
    Db target = POSTGRES.create();
    Migrate migration = Migrate.of(shop(), target);
    MigrationContract.stopAt(migration, MigrationPhase.LOADING);
    target.run("INSERT INTO log VALUES (7)");

    assertThat(migration.with("stripNuls", true).failure()).contains("1 row in public.log");
    assertThat(target.all("log")).containsExactly("7");
  }

  @Test
  @Tag("long")
  void aRestartKnowsTheConvertedObjectsOfMariaDbToo() {
    aRestartKnowsConvertedObjectsAsItsOwn(MySqlTestDialect.MARIADB);
  }

  @ParameterizedTest
  @EnumSource(value = MySqlTestDialect.class, names = "MYSQL")
  void aRestartKnowsConvertedObjectsAsItsOwn(TestDialect server) {
    Db source =
        server.create(
            "CREATE TABLE p (id int unsigned AUTO_INCREMENT PRIMARY KEY, e enum('a'), s set('b'), v varchar(5) UNIQUE, n tinyint CHECK (n > 0), at timestamp NULL ON UPDATE CURRENT_TIMESTAMP)",
            "CREATE TABLE c (id int AUTO_INCREMENT, p int unsigned, KEY (id), FOREIGN KEY (p) REFERENCES p (id))",
            "INSERT INTO p (n) VALUES (1)",
            "CREATE VIEW v AS SELECT n FROM p");
    Db middle = POSTGRES.create();
    Db end = server.create();

    for (Migrate migration : List.of(Migrate.of(source, middle), Migrate.of(middle, end))) {
      MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);
      migration.with("restart", true).run();
    }

    assertThat(end.all("v")).containsExactly("1");
  }

  @Test
  void theReportSaysWhatItsComparisonsCouldNotShow() {
    Db source =
        create(
            "CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n > 0))",
            "INSERT INTO t VALUES (1, 5)",
            "CREATE VIEW filled AS SELECT id FROM t",
            "CREATE VIEW unfilled AS SELECT id FROM t WHERE n > 9");

    MigrationReport report = Migrate.of(source, POSTGRES.create()).runCleanly();

    assertThat(report.objects())
        .filteredOn(ObjectReport::unproved)
        .containsExactly(Migrate.object(report, "view", "unfilled"));
    assertThat(ReportText.figures(report))
        .anyMatch(line -> line.startsWith("Not proved: 1 translation "));
    assertThat(report.notes()).anyMatch(note -> note.contains("only on the existing rows"));
  }

  @Test
  void renamedColumnsKeepTheirValuesAndAnExcludedViewIsNotTranslated() {
    Db source =
        create(
            "CREATE TABLE t (xmin int PRIMARY KEY, xmin_2 int, ctid int, UNIQUE KEY by_ctid (ctid))",
            "INSERT INTO t VALUES (1, 2, 3)",
            "CREATE VIEW kept AS SELECT xmin AS a, xmin_2 AS b, ctid AS c FROM t",
            "CREATE VIEW unwanted AS SELECT 1 AS one");
    Db target = POSTGRES.create();

    Migrate.of(source, target).with("source.exclude", "unwanted").runCleanly();

    assertThat(target.all("kept")).containsExactly("1|2|3");
    assertThat(target.rows("SELECT to_regclass('unwanted')")).containsExactly("<null>");
  }

  @ParameterizedTest
  @EnumSource(
      value = MySqlTestDialect.class,
      names = {"MYSQL", "MARIADB"})
  void viewsAreComparedAlthoughAMyIsamTableKeepsTheSourceLocked(TestDialect server) {
    Db source =
        server.create(
            "CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE log (id int) ENGINE MyISAM",
            "INSERT INTO t VALUES (1), (2)", "INSERT INTO log VALUES (2)",
            "CREATE VIEW ids AS SELECT id FROM t",
                "CREATE VIEW logged AS SELECT a.id FROM t a JOIN log b ON a.id = b.id");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    assertThat(report.summary().objects().unproved()).isZero();
    assertThat(target.all("ids")).containsExactly("1", "2");
    assertThat(target.all("logged")).containsExactly("2");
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
