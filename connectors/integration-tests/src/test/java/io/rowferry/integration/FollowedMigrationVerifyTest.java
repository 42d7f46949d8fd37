package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalCutover;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Following;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.migration.MigrationSpec;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A live migration is verified from its connection settings alone. */
class FollowedMigrationVerifyTest {
  @Test
  void theMigrationsNamesAndRulesApplyToTheComparisonAndTheRepair() {
    String longName = "C".repeat(64);
    Db source =
        MYSQL
            .create()
            .run(
                "CREATE TABLE Notes (ID int PRIMARY KEY, `Day` date, " + longName + " text)",
                "CREATE TABLE other (id int PRIMARY KEY)",
                "INSERT INTO Notes VALUES (1, '0000-00-00', 'a\\0b'), (2, '2024-05-06', 'c')",
                "INSERT INTO other VALUES (1)");
    Db target = POSTGRES.create();
    Migrate migrate =
        Migrate.of(source, target).with("zeroDatesToNull", true).with("stripNuls", true);
    try (Following following = Following.start(migrate).streaming()) {
      source.run("INSERT INTO Notes VALUES (3, '2020-00-00', 'd\\0')");
      VerificationResult equal = Copy.of(source, target).with("source.tables", "*.*").verify();
      assertThat(equal.equal()).as(equal.toString()).isTrue();
      assertThat(equal.found().sourceRows()).isEqualTo(4);
      assertThat(equal.found().following().position()).isNotNull();

      target.run(
          "DELETE FROM notes WHERE id = 1", "UPDATE notes SET day = '2001-01-01' WHERE id = 3");
      assertThat(Copy.of(source, target, "other").verify().equal()).isTrue();
      Comparison filtered =
          Copy.of(source, target, "other").with("source.where", "id > 1").verify().found();
      assertThat(filtered.sourceRows()).isZero();
      VerificationResult repaired =
          Copy.of(source, target).with("source.tables", "*.*").with("repair", true).verify();
      assertThat(repaired.found().counts()).isEqualTo(new Counts(1, 0, 1, 0));
      assertThat(repaired.equal()).isTrue();

      source.run("INSERT INTO other VALUES (2)");
      following.untilEqual(source, target, "SELECT * FROM other");
      assertThat(target.all("notes"))
          .containsExactly("1|<null>|ab", "2|2024-05-06|c", "3|<null>|d");
    }
  }

  @Test
  @Tag("long")
  void afterACutoverTheOldDatabaseKeepsItsZeroDatesAndIsStillEqual() {
    Db old =
        MYSQL
            .create()
            .run(
                "CREATE TABLE Notes (ID int PRIMARY KEY, `Day` date NOT NULL, Body text, Sent timestamp NOT NULL DEFAULT '2001-01-01')",
                "INSERT INTO Notes VALUES (1, '0000-00-00', 'a\\0b', '0000-00-00'), (2, '2024-05-06', 'c', DEFAULT)");
    Db fresh = POSTGRES.create();
    Migrate migrate = Migrate.of(old, fresh).with("zeroDatesToNull", true).with("stripNuls", true);
    Copy forward = Copy.of(old, fresh).with("source.tables", "*.*");
    Copy back = Copy.of(fresh, old).with("source.tables", "*.*");
    try (ReplicationEngine engine = Copy.engine();
        Following following = Following.start(migrate).streaming()) {
      LocalCutover cutover = new LocalCutover(engine, line -> {});
      assertThat(
              cutover
                  .cutOver(migrate.spec(), new CutoverOptions(true, true, List.of(), 60, 60))
                  .blockers())
          .isEmpty();
      fresh.run("INSERT INTO notes VALUES (3, '2025-01-01', 'new')");
      assertThatThrownBy(forward::verify).hasMessageContaining("Swap the two");
      VerificationResult equal = back.verify();
      assertThat(equal.equal()).as(equal.toString()).isTrue();
      assertThat(equal.found().sourceRows()).isEqualTo(3);

      String migration = equal.found().following().stream().replaceFirst("_t\\d+$", "");
      old.run("SET @rowferry_fence = '" + migration + "'", "DELETE FROM Notes WHERE ID IN (1, 3)");
      assertThat(
              Copy.of(fresh, old)
                  .with("source.tables", "*.*")
                  .with("repair", true)
                  .verify()
                  .repair()
                  .inserted())
          .isEqualTo(2);
      assertThat(old.rows("SELECT concat(`Day`, ' ', Sent) FROM Notes WHERE ID = 1"))
          .containsExactly("0000-00-00 0000-00-00 00:00:00");
      assertThat(old.rows("SELECT Body FROM Notes WHERE ID = 3")).containsExactly("new");

      fresh.run("UPDATE notes SET body = 'later' WHERE id = 2");
      MigrationSpec rollback = Migrate.of(fresh, old).with("follow", true).spec();
      assertThat(
              cutover
                  .cutOver(rollback, new CutoverOptions(true, false, List.of(), 60, 60))
                  .blockers())
          .isEmpty();
      following.end();
      assertThat(back.verify().equal()).isTrue();

      old.run("UPDATE Notes SET `Day` = '2001-01-01' WHERE ID = 1");
      assertThat(back.verify().found().counts()).isEqualTo(new Counts(0, 0, 1, 0));
      assertThatThrownBy(back.with("repair", true)::verify).hasMessageContaining("would undo");
      assertThat(old.rows("SELECT `Day` FROM Notes WHERE ID = 1")).containsExactly("2001-01-01");
      var unused = cutover.cleanUp(rollback);
    }
  }

  @Test
  void aFinishedMigrationKeepsItsNamesAndRules() {
    Db source = withNamesThatPostgresChanges();
    Db target = POSTGRES.create();
    Migrate.of(source, target).with("zeroDatesToNull", true).runCleanly();
    assertComparedAsMigrated(source, target);

    assertThat(Copy.of(source, target, "Notes").with("repair", true).verify().equal()).isTrue();
    assertThat(target.rows("SELECT xmin_2 FROM notes UNION ALL SELECT xmin_2 FROM notes_2"))
        .containsExactly("5", "6");
    source.run("CREATE TABLE later (id int)");
    assertThat(Copy.of(source, target).with("source.tables", "*.*").verify().found().differing())
        .singleElement()
        .satisfies(table -> assertThat(table.problem()).contains("no such table"));
  }

  @Test
  @Tag("long")
  void soDoesOneThatWasCutOver() {
    Db source = withNamesThatPostgresChanges();
    Db target = POSTGRES.create();
    Migrate migrate = Migrate.of(source, target).with("zeroDatesToNull", true);
    try (ReplicationEngine engine = Copy.engine();
        Following following = Following.start(migrate).streaming()) {
      assertThat(
              new LocalCutover(engine, line -> {})
                  .cutOver(migrate.spec(), new CutoverOptions(true, false, List.of(), 60, 60))
                  .blockers())
          .isEmpty();
      following.end();
      assertComparedAsMigrated(source, target);
      var unused = new LocalCutover(engine, line -> {}).cleanUp(migrate.spec());
      assertThat(target.tables()).containsExactly("notes", "notes_2");
    }
  }

  private static Db withNamesThatPostgresChanges() {
    return MYSQL
        .create()
        .run(
            "CREATE TABLE Notes (ID int PRIMARY KEY, xmin int, `Day` date)",
            "CREATE TABLE NOTES (ID int PRIMARY KEY, xmin int)",
            "INSERT INTO Notes VALUES (1, 5, '0000-00-00')",
            "INSERT INTO NOTES VALUES (1, 6)");
  }

  /** Leaves one changed row in the target's copy of Notes. */
  private static void assertComparedAsMigrated(Db source, Db target) {
    Copy whole = Copy.of(source, target).with("source.tables", "*.*");
    VerificationResult equal = whole.verify();
    assertThat(equal.equal()).as(equal.toString()).isTrue();
    assertThat(equal.found().sourceRows()).isEqualTo(2);
    target.run(
        "UPDATE notes SET xmin_2 = 0 WHERE xmin_2 = 5",
        "UPDATE notes_2 SET xmin_2 = 0 WHERE xmin_2 = 5");
    assertThat(whole.verify().found().counts()).isEqualTo(new Counts(0, 0, 1, 0));
    assertThat(Copy.of(source, target, "NOTES").verify().equal()).isTrue();
  }
}
