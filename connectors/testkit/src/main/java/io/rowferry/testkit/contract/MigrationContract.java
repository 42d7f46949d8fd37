package io.rowferry.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.local.MigrationListener;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.migration.MigrationSummary.Verdict;
import io.rowferry.workflows.migration.ObjectReport;
import io.rowferry.workflows.run.StepFailure;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * How a migration into this store begins, fails, continues and ends. The source is the same engine.
 */
public interface MigrationContract extends SqlStoreUnderTest {
  List<String> CHILDREN = List.of("1|1|a", "2|1|b", "3|2|c");

  /** Two related tables, with an object in each phase after the load. */
  default Db shop() {
    return create(
            "CREATE TABLE parent (id {identity}, code varchar(10))",
            "CREATE TABLE child (id int PRIMARY KEY, parent int, name varchar(10))",
            "CREATE TABLE log (id int)",
            "CREATE UNIQUE INDEX by_name ON child (name)",
            "INSERT INTO parent (code) VALUES ('x'), ('y'), ('gone')",
            "DELETE FROM parent WHERE code = 'gone'",
            "INSERT INTO child VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c')",
            "ALTER TABLE child ADD CONSTRAINT to_parent FOREIGN KEY (parent) REFERENCES parent (id)",
            "CREATE VIEW names AS SELECT name FROM child")
        .logInserts("child", "log");
  }

  @Test
  default void anAssessmentChangesNothingAndNamesConflicts() {
    Db source = shop();
    Db target = create();
    assertThat(Migrate.of(source, target).assess().summary().verdict()).isEqualTo(Verdict.OK);
    assertThat(target.tables()).isEmpty();

    target.run("CREATE TABLE child (mine int)", "CREATE TABLE names (mine int)");
    MigrationReport report = Migrate.of(source, target).assess();

    assertThat(report.summary().verdict()).isEqualTo(Verdict.MANUAL_WORK);
    assertThat(report.conflicts()).hasSize(2);
    assertThat(Migrate.of(source, target).failure())
        .contains(report.conflicts())
        .contains("Nothing was changed");
    assertThat(target.tables()).containsExactly("child", "names");
  }

  @Test
  default void aMigrationThatStopsInEveryPhaseIsContinuedAndThenLeftAlone() {
    Db source = shop();
    Db target = create();
    Migrate migration = Migrate.of(source, target);
    for (MigrationPhase phase :
        EnumSet.range(MigrationPhase.BEFORE_LOAD, MigrationPhase.VERIFYING)) {
      stopAt(migration, phase);
    }

    assertThat(requireNonNull(migration.runCleanly().summary().verification()).found().sourceRows())
        .isEqualTo(5);
    assertThat(target.all("child")).isEqualTo(CHILDREN);
    assertThat(target.indexes("child")).contains("by_name");
    assertThat(target.parents("child")).containsExactly("parent");
    assertThat(target.all("log")).isEmpty();

    target.run("INSERT INTO parent (code) VALUES ('new')", "INSERT INTO child VALUES (4, 4, 'd')");
    assertThat(migration.with("restart", true).run().notes())
        .anyMatch(note -> note.contains("changed nothing"));
    assertThat(target.all("parent")).containsExactly("1|x", "2|y", "4|new");
    assertThat(target.all("names")).containsExactly("a", "b", "c", "d");
    assertThat(target.all("log")).containsExactly("4");
  }

  @Test
  default void aChangedSourceSchemaStopsAContinuationUntilTheUserRestarts() {
    Db source = shop();
    Db target = create();
    Migrate migration = Migrate.of(source, target);
    stopAt(migration, MigrationPhase.VERIFYING);
    source.run("ALTER TABLE parent ADD extra int DEFAULT 7");
    target.run("CREATE TABLE unrelated (id int)", "INSERT INTO unrelated VALUES (1)");

    assertThat(migration.failure()).contains("have changed", "parent", "--restart");
    assertThat(target.all("parent")).containsExactly("1|x", "2|y");

    migration.with("restart", true).runCleanly();
    assertThat(target.all("parent")).containsExactly("1|x|7", "2|y|7");
    assertThat(target.all("unrelated")).containsExactly("1");
  }

  @Test
  default void aRestartIsRefusedWhileItWouldDestroyWhatOthersHaveAdded() {
    Db target = create();
    Migrate migration = Migrate.of(shop(), target).with("restart", true);
    stopAt(migration, MigrationPhase.VERIFYING);
    target.run(
        "INSERT INTO parent (code) VALUES ('app')",
        "CREATE INDEX own_index ON parent (code)",
        "CREATE TABLE mine (parent int, CONSTRAINT own_key FOREIGN KEY (parent) REFERENCES parent (id))");

    assertThat(migration.failure())
        .contains("1 row in ", "own_index", "own_key", "Nothing was changed")
        .doesNotContain("by_name", "to_parent", "child");
    assertThat(target.all("parent")).containsExactly("1|x", "2|y", "4|app");
    assertThat(target.parents("mine")).containsExactly("parent");
  }

  @Test
  default void anExclusionLeavesOutAViewAndThoseThatReadIt() {
    Db target = create();

    MigrationReport report =
        Migrate.of(shop().run("CREATE VIEW above AS SELECT name FROM names"), target)
            .with("source.exclude", "names")
            .runCleanly();

    assertThat(report.withOutcome(ObjectReport.State.LEFT_OUT))
        .contains(Migrate.object(report, "view", "names"), Migrate.object(report, "view", "above"));
    assertThatThrownBy(() -> target.all("names")).hasMessageContaining("names");
    assertThat(target.all("child")).isEqualTo(CHILDREN);
  }

  @Test
  default void aKeyThatTheRowsBreakBecomesManualWork() {
    Db target = create();
    Migrate migration = Migrate.of(shop(), target).with("skipVerify", true);

    MigrationReport report =
        migration.run(
            at(MigrationPhase.INDEXES, () -> target.run("INSERT INTO child VALUES (4, 99, 'a')")));

    assertThat(report.summary().verdict()).isEqualTo(Verdict.MANUAL_WORK);
    for (String key : List.of("by_name", "to_parent")) {
      assertThat(report.manual())
          .anySatisfy(
              object -> {
                assertThat(object.suggestion()).contains(key);
                assertThat(object.notes().get(0)).startsWith("The rows break it");
              });
    }
    assertThat(target.parents("child")).isEmpty();
    assertThat(report.missingConstraints())
        .extracting(ObjectReport::kind)
        .containsExactlyInAnyOrder("index", "foreign key");
    assertThat(migration.run().manual()).isEqualTo(report.manual());
  }

  @Test
  default void aTableThatCannotBeCreatedTakesItsDependentsIntoManualWork() {
    Db target = create();

    MigrationReport report =
        Migrate.of(shop(), target)
            .run(
                at(
                    MigrationPhase.BEFORE_LOAD,
                    () ->
                        target.run(
                            "CREATE TABLE child (name int)", "INSERT INTO child VALUES (5)")));

    assertThat(Migrate.object(report, "table", "child").notes())
        .contains("Its rows are not copied.");
    assertThat(Migrate.object(report, "view", "names").outcome())
        .isEqualTo(ObjectReport.State.MANUAL);
    assertThat(target.all("child")).containsExactly("5");
    assertThat(target.indexes("child")).isEmpty();
    assertThat(target.all("parent")).containsExactly("1|x", "2|y");
  }

  @Test
  default void aSecondMigrationIntoTheTargetIsRefusedWhileTheFirstRuns() {
    Db target = create();
    Migrate other = Migrate.of(create("CREATE TABLE other (id int)"), target);
    List<String> refusals = new ArrayList<>();

    Migrate.of(shop(), target).run(at(MigrationPhase.INDEXES, () -> refusals.add(other.failure())));

    assertThat(refusals).singleElement().asString().contains("Another migration");
    other.runCleanly();
    assertThat(target.tables()).contains("other", "child");
  }

  @Test
  default void whatATableSelectionLeavesOutIsListed() {
    Db target = create();

    create("CREATE TABLE of_another_database (id int)");

    MigrationReport report =
        Migrate.of(shop(), target).with("source.exclude", "child").runCleanly();

    assertThat(
            Stream.of(
                Migrate.object(report, "table", "child"), Migrate.object(report, "view", "names")))
        .allMatch(object -> object.outcome() == ObjectReport.State.LEFT_OUT);
    assertThat(target.tables()).contains("parent", "log").doesNotContain("child", "names");
    assertThat(requireNonNull(report.summary().load()).tables()).isEqualTo(2);
    assertThat(Migrate.of(shop(), create()).with("source.exclude", "chlid").failure())
        .contains("chlid");
  }

  @Test
  default void theVerificationReadsTheLoadsSnapshotAndFindsARealDifference() {
    Db source = shop();
    Db target = create();
    Runnable writes =
        () -> {
          source.run("UPDATE child SET name = 'later' WHERE id = 1");
          target.run("UPDATE parent SET code = 'wrong' WHERE id = 2");
        };

    MigrationSummary summary =
        Migrate.of(source, target).run(at(MigrationPhase.AFTER_LOAD, writes)).summary();

    assertThat(summary.verdict()).isEqualTo(Verdict.DIFFERENCES);
    assertThat(requireNonNull(summary.verification()).found().differing())
        .singleElement()
        .satisfies(table -> assertThat(table.sink()).endsWith("parent"));
  }

  @Test
  default void aPlanThatWasChangedInTheLedgerIsNotRun() {
    Db target = create();
    Migrate migration = Migrate.of(shop(), target);
    stopAt(migration, MigrationPhase.FINAL);
    target.run(
        "UPDATE rowferry_ledger SET content = replace(content, 'VIEW', 'VIEW edited') WHERE kind = 'plan'");

    assertThat(migration.failure()).contains("cannot continue", "names");
  }

  /** Runs the migration until it is about to enter the phase. */
  static void stopAt(Migrate migration, MigrationPhase phase) {
    StepFailure stop = new StepFailure(StepFailure.Kind.CANCELLED, "Stopped at " + phase);
    assertThatThrownBy(
            () ->
                migration.run(
                    at(
                        phase,
                        () -> {
                          throw stop;
                        })))
        .isSameAs(stop);
  }

  /** Runs the action just before the migration enters the phase. */
  static MigrationListener at(MigrationPhase wanted, Runnable action) {
    return new MigrationListener() {
      @Override
      public void entered(MigrationPhase phase, LongSupplier objectsDone) {
        if (phase == wanted) {
          action.run();
        }
      }
    };
  }
}
