package io.rowferry.connectors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.sqlite.SqliteTestDialect;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestStore;
import io.rowferry.workflows.run.CleanupMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs between SQLite and Iceberg. */
class IcebergJobsTest {
  static final String TABLE = "CREATE TABLE t(id INTEGER PRIMARY KEY, kind text, changed int)";

  static Db source(int rows) {
    return SqliteTestDialect.SQLITE.create(TABLE).fill("t", rows, "n, 'k' || (n % 3), n");
  }

  static Copy feed(TestStore source, TestWarehouse lake) {
    return Copy.of(source, lake, "t")
        .with("mode", "incremental")
        .with("chunkRows", 20)
        .with("incremental.watermarkColumn", "changed")
        .with("incremental.lookback", 0)
        .with("incremental.deleteMissing", true)
        .with("sink.addColumns", true);
  }

  /** Loads a table, and then follows updates, deletes, inserts and a new column. */
  static void feeds(TestWarehouse lake, Consumer<Db> check) {
    Db source = source(50);
    feed(source, lake).run();
    check.accept(source);

    source.run(
        "UPDATE t SET kind = 'new', changed = 60 WHERE id % 10 = 0",
        "DELETE FROM t WHERE id IN (3, 4)", "INSERT INTO t VALUES (99, NULL, 61)");
    assertThat(feed(source, lake).run().rows()).isEqualTo(6);
    check.accept(source);

    source.run(
        "ALTER TABLE t ADD note text", "UPDATE t SET note = 'é', changed = 70 WHERE id IN (7, 10)");
    feed(source, lake).runVerified();
    check.accept(source);
    assertThat(lake.leftovers()).isEmpty();
  }

  private static void feeds(TestWarehouse lake) {
    feeds(lake, source -> assertThat(lake.rows("t")).isEqualTo(source.all("t")));
  }

  @Test
  void aFolderFollowsUpdatesDeletesAndANewColumn() {
    TestWarehouse lake = TestWarehouse.create();
    feeds(lake);
    Map<String, String> summary = lake.table("t").currentSnapshot().summary();
    assertThat(summary).containsEntry("total-equality-deletes", "0").containsKey("rowferry.run");
    assertThat(summary)
        .anySatisfy(
            (name, value) -> assertThat(name + "=" + value).matches("rowferry.watermark.*=.*70.*"));
  }

  @Test
  void aRowMovesBetweenPartitions() {
    TestWarehouse lake = TestWarehouse.create().with("partitionBy", "kind, bucket(2, id)");
    feeds(lake);
    assertThat(
            lake.table("t")
                .newScan()
                .filter(org.apache.iceberg.expressions.Expressions.equal("kind", "new"))
                .planFiles())
        .isNotEmpty()
        .allSatisfy(
            task ->
                assertThat(task.file().partition().get(0, CharSequence.class)).hasToString("new"));
  }

  @Test
  void aJdbcCatalogWorksAlike() {
    Path folder = TestWarehouse.newFolder();
    feeds(
        new TestWarehouse(
            "iceberg:jdbc:sqlite:" + folder.resolve("catalog.db"),
            Map.of("warehouse", folder.toString())));
  }

  @Test
  void aRestCatalogWorksAlikeAndNeedsItsToken() throws IOException {
    try (TestRestCatalog rest =
        new TestRestCatalog(Map.of("warehouse", TestWarehouse.newFolder().toString()))) {
      feeds(rest.warehouse());
      assertThat(feed(source(1), rest.warehouse().with("token", "wrong-secret")).failure())
          .contains("Not authorized")
          .doesNotContain("wrong-secret");
    }
  }

  @Test
  void aCommitWhoseAnswerIsLostAddsItsRowsOnce() throws IOException {
    try (TestRestCatalog rest =
        new TestRestCatalog(Map.of("warehouse", TestWarehouse.newFolder().toString()))) {
      Db source = source(5);
      rest.answersToLose.set(1);
      Copy.of(source, rest.warehouse(), "t").with("mode", "append").run();
      assertThat(rest.answersToLose).hasValue(0);
      assertThat(rest.warehouse().rows("t")).isEqualTo(source.all("t"));
      assertThat(rest.warehouse().leftovers()).isEmpty();
    }
  }

  @Test
  void everyTypeIsVerifiedAndComesBack() {
    Db source =
        SqliteTestDialect.SQLITE.create(
            SqliteTestDialect.SQLITE.everyTypeTable().toArray(String[]::new));
    TestWarehouse lake =
        TestWarehouse.create().with("partitionBy", "day(ts), truncate(10, n), bucket(3, u), b");
    TestWarehouse other = TestWarehouse.create();
    Copy.of(source, lake, "t").runVerified();
    Copy.of(lake, other, "t").runVerified();
    assertThat(other.rows("t")).hasSize(3).isEqualTo(lake.rows("t"));
    assertThat(other.table("t").schema().sameSchema(lake.table("t").schema())).isTrue();
  }

  @Test
  void tablesWithForeignKeysAndIndexesAreCopiedWithoutThem() {
    Db source =
        source(3)
            .run(
                "CREATE TABLE child(id INTEGER PRIMARY KEY, parent int REFERENCES t, code text UNIQUE)",
                "INSERT INTO child VALUES (1, 2, 'a')");
    TestWarehouse lake = TestWarehouse.create();
    Copy copy = Copy.of(source, lake).with("source.tables", List.of("*"));

    assertThat(copy.run().warnings())
        .anyMatch(warning -> warning.contains("the foreign key to default.t"));
    copy.runVerified();

    assertThat(lake.rows("child")).containsExactly("1|2|a");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void repairRewritesOnlyTheRowsThatDiffer() {
    Db source = source(30);
    TestWarehouse lake = TestWarehouse.create();
    Copy.of(source, lake, "t").run();
    source.run(
        "UPDATE t SET kind = '' WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (99, 'x', 9)");
    assertThat(Copy.of(source, lake, "t").verify().equal()).isFalse();

    assertThat(Copy.of(source, lake, "t").with("repair", true).verify().equal()).isTrue();

    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    assertThat(lake.table("t").currentSnapshot().summary())
        .containsEntry("added-records", "2")
        .containsEntry("added-position-deletes", "2");
    assertThat(lake.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"complete", "append", "incremental"})
  @Tag("long")
  void anInterruptedRunShowsNothingAndResumesToTheSourceAsItIsThen(String mode) {
    Db source = source(30).run("PRAGMA journal_mode = WAL");
    TestWarehouse lake = TestWarehouse.create();
    Copy copy = Copy.of(source, lake, "t").with("mode", mode).with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0, 0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    assertThat(lake.rows("t")).isEmpty();
    source.run("UPDATE t SET changed = -changed WHERE id % 2 = 0");

    copy.with("resume", true).run();

    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    assertThat(lake.table("t").snapshots()).hasSize(1);
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aWatermarkIsIgnoredOnceTheTableIsRolledBack() {
    Db source = source(10);
    TestWarehouse lake = TestWarehouse.create();
    feed(source, lake).run();
    long first = lake.table("t").currentSnapshot().snapshotId();
    source.run("UPDATE t SET changed = changed + 100");
    feed(source, lake).run();
    lake.table("t").manageSnapshots().rollbackTo(first).commit();

    // Another job's commit must not hide the rollback.
    Copy.of(source, lake, "t").with("mode", "incremental").with("source.where", "id = 1").run();

    assertThat(feed(source, lake).run().rows()).isEqualTo(10);
    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    assertThat(feed(source, lake).run().rows()).isOne();

    Warehouse other = lake.open();
    IcebergTable old = other.load(TestWarehouse.T);
    other.drop(old);
    other.create(TestWarehouse.T, old.schema(), old.metadata().spec(), Map.of());
    Copy.of(source, lake, "t").with("mode", "append").with("source.where", "id = 1").run();
    feed(source, lake).run();
    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aRunIsNotPublishedIntoATableThatWasRolledBackMeanwhile() {
    Db source = source(10);
    TestWarehouse lake = TestWarehouse.create();
    feed(source, lake).run();
    long first = lake.table("t").currentSnapshot().snapshotId();
    source.run("UPDATE t SET changed = changed + 100");
    feed(source, lake).run();

    try (ManualRun run = new ManualRun(feed(source, lake))) {
      lake.table("t").manageSnapshots().rollbackTo(first).commit();
      run.steps().prepare(run.run());
      assertThatThrownBy(run::complete).hasMessageContaining("rolled back");
    }
    assertThat(lake.table("t").currentSnapshot().snapshotId()).isEqualTo(first);

    feed(source, lake).run();
    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aLostFileFailsAtOnceAndItsRemedyWorks() {
    Db source = source(10);
    TestWarehouse lake = TestWarehouse.create();
    feed(source, lake).run();
    BaseTable table = lake.table("t");
    String data = table.newScan().planFiles().iterator().next().file().location();
    table.io().deleteFile(data);

    assertThat(feed(source, lake).failure())
        .contains("default.t is damaged", data, "complete mode");
    Copy.of(source, lake, "t").run();
    assertThat(lake.rows("t")).isEqualTo(source.all("t"));

    Snapshot current = lake.table("t").currentSnapshot();
    for (String file :
        List.of(current.dataManifests(table.io()).get(0).path(), current.manifestListLocation())) {
      table.io().deleteFile(file);
      assertThatThrownBy(() -> lake.rows("t"))
          .hasMessageContainingAll("is damaged", file, "roll the table back");
    }
  }

  @Test
  void aCopyOfAWarehouseIsNotWritten() throws IOException {
    Path original = TestWarehouse.newFolder();
    Path copy = TestWarehouse.newFolder();
    TestWarehouse lake = new TestWarehouse("iceberg:" + original, Map.of());
    Db source = source(3);
    Copy.of(source, lake, "t").run();
    try (Stream<Path> all = Files.walk(original)) {
      for (Path file : all.skip(1).toList()) {
        Files.copy(file, copy.resolve(original.relativize(file)));
      }
    }

    assertThat(Copy.to(source, "iceberg:" + copy, "t").failure()).contains("was copied or moved");
    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void stagedFilesThatWereRemovedAsOrphansAreWrittenAgain() {
    Db source = source(3);
    TestWarehouse lake = TestWarehouse.create();
    Copy.of(source, lake, "t").run();
    try (ManualRun run = new ManualRun(Copy.of(source, lake, "t"))) {
      run.pending().forEach(run::copy);
      assertThat(lake.leftovers())
          .filteredOn(left -> left.endsWith(".parquet"))
          .isNotEmpty()
          .allSatisfy(lake.table("t").io()::deleteFile);
      run.complete();
    }

    assertThat(lake.rows("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aMergeKeepsTheColumnsThatOnlyTheTableHas() {
    TestWarehouse lake = TestWarehouse.create();
    Copy.of(source(2), lake, "t").run();
    Db fewer =
        SqliteTestDialect.SQLITE.create(
            "CREATE TABLE t(id INTEGER PRIMARY KEY, changed int)",
            "INSERT INTO t VALUES (2, 20), (3, 30)");
    Copy.of(fewer, lake, "t").with("mode", "incremental").run();
    assertThat(lake.rows("t")).containsExactly("1|k1|1", "2|k2|20", "3|<null>|30");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aColumnIsWidenedOnlyIfTheJobMayChangeColumns() {
    Db source = source(2);
    TestWarehouse lake = TestWarehouse.create();
    Copy.of(source, lake, "t").with("typeOverrides", List.of("column:t.changed=int")).run();
    source.run("UPDATE t SET changed = 5000000000 WHERE id = 2");
    assertThat(Copy.of(source, lake, "t").with("mode", "incremental").failure())
        .contains("id=2", "changed");

    feed(source, lake).runVerified();

    assertThat(lake.rows("t")).containsExactly("1|k1|1", "2|k2|5000000000");
  }

  @Test
  @Tag("long")
  void aTableIsReadInChunksAndFromAWatermark() {
    Db source = source(50);
    TestWarehouse lake = TestWarehouse.create();
    Db back = SqliteTestDialect.SQLITE.create(TABLE);
    Copy onward =
        Copy.of(lake, back, "t")
            .with("mode", "incremental")
            .with("chunkRows", 10)
            .with("incremental.watermarkColumn", "changed")
            .with("incremental.lookback", 0);
    feed(source, lake).run();
    // Iceberg's writers overlap, so a row may commit below any watermark.
    assertThat(onward.run().warnings()).anyMatch(warning -> warning.contains("does not move"));
    onward = onward.with("incremental.trustLookback", true);
    assertThat(onward.run().chunks()).isGreaterThan(1);
    source.run("UPDATE t SET changed = 80 WHERE id = 50");
    feed(source, lake).run();

    assertThat(onward.run().rows()).isEqualTo(1);

    assertThat(back.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void whatCannotWorkIsRefusedAndLeavesNoTable() {
    Db source = source(3);
    TestWarehouse lake = TestWarehouse.create();
    assertThat(Copy.of(source, lake.with("partitionby", "id"), "t").failure())
        .contains("Did you mean partitionBy?");
    assertThat(Copy.of(source, lake.with("partitionBy", "week(id)"), "t").failure())
        .contains("Each item is a column");
    assertThat(Copy.of(source, lake.with("partitionBy", "day(kind)"), "t").failure())
        .contains("does not suit");
    assertThat(Copy.of(source, lake.with("partitionBy", "absent"), "t").failure())
        .contains("no column absent");
    assertThat(Copy.of(source, lake.with("commitSeconds", "-1"), "t").failure())
        .contains("commitSeconds must be");
    assertThat(Copy.of(source, lake, "t").with("sink.table", "a/b").failure())
        .contains("cannot be named");
    assertThat(Copy.of(source, lake, "t").with("maxRejects", 1).failure())
        .contains("--max-rejects");
    assertThat(
            Copy.of(source, lake, "t")
                .with("mode", "append")
                .with("sink.stagingTable", "s")
                .failure())
        .contains("no staging table");
    assertThat(
            Copy.of(source, lake, "t")
                .with("mode", "incremental")
                .with("sink.where", "id > 1")
                .failure())
        .contains("cannot run SQL");
    assertThat(Copy.to(source, "iceberg:ftp://127.0.0.1/lake", "t").failure())
        .contains("An Iceberg URL is");
    assertThat(Copy.to(source, "iceberg:jdbc:duckdb:catalog.db", "t").failure())
        .contains("cannot be in DuckDB");
    Db repeated =
        SqliteTestDialect.SQLITE.create(
            "CREATE TABLE t(id int, v int)", "INSERT INTO t VALUES (1, 1), (2, 2), (2, 3)");
    assertThat(
            Copy.of(repeated, lake, "t")
                .with("mode", "incremental")
                .with("keyColumns", List.of("id"))
                .failure())
        .contains("(id) = (2)");
    assertThat(lake.open().entries()).isEmpty();
  }
}
