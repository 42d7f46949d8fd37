package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.job.Mode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Replacing and appending, and the options around a load. */
public interface ModeContract extends SqlStoreUnderTest {
  String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int)";

  @FromEverySource
  @Essential
  default void aFailedReplaceLeavesTheOldRows(TestDialect from) {
    Db source = from.create(TABLE, "INSERT INTO t VALUES (2,NULL)");
    Db sink =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v int NOT NULL CHECK (v > 0))",
            "INSERT INTO t VALUES (1,1)");
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).contains("id=2", "column v", "NULL");
    source.run("UPDATE t SET v = -1");
    assertThat(copy.failure()).containsIgnoringCase("constraint").contains("id=2");
    assertThat(sink.all("t")).containsExactly("1|1");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void readersOfAnAtomicReplaceSeeAllOldRowsOrAllNew() {
    Db source = create(TABLE).fill("t", 20_000, "n, 2");
    Db sink =
        create(TABLE, "CREATE VIEW totals AS SELECT count(*) AS n, sum(v) AS total FROM t")
            .fill("t", 10_000, "n, 1");
    Set<String> seen = new HashSet<>(sink.all("totals"));
    CompletableFuture<?> run =
        CompletableFuture.runAsync(
            Copy.of(source, sink, "t").with("mode", "complete-atomic").with("chunkRows", 5000)::run,
            task -> new Thread(task).start());
    while (!run.isDone()) {
      seen.addAll(sink.all("totals"));
    }
    run.join();
    seen.addAll(sink.all("totals"));
    assertThat(seen).containsExactlyInAnyOrder("10000|10000", "20000|40000");
  }

  @FromEverySource
  default void completeReplacesAndAppendAdds(TestDialect from) {
    Db source = from.create(TABLE, "INSERT INTO t VALUES (1,1)");
    Db sink = create("CREATE TABLE t(id int, v int)", "INSERT INTO t VALUES (5,5)");
    Copy.of(source, sink, "t").with("mode", "append").run();
    Copy.of(source, sink, "t").with("sink.disableTruncate", true).run();
    assertThat(sink.all("t")).containsExactly("1|1", "1|1", "5|5");
    Copy.of(source, sink, "t").run();
    assertThat(sink.all("t")).containsExactly("1|1");
    Copy.of(source.run("DELETE FROM t"), sink, "t").run();
    assertThat(sink.all("t")).isEmpty();
  }

  @Test
  default void theUsersStagingTableIsEmptiedButNeverDropped() {
    Db source = create(TABLE, "INSERT INTO t VALUES (1,1)");
    Db sink = create(TABLE, "CREATE TABLE stage(id int, v int)", "INSERT INTO stage VALUES (9,9)");
    Copy copy =
        Copy.of(source, sink, "t").with("mode", "incremental").with("sink.stagingTable", "stage");
    copy.run();
    assertThat(sink.all("t")).containsExactly("1|1");
    sink.run("DELETE FROM stage", "INSERT INTO stage VALUES (8,8)");
    copy.with("sink.disableTruncate", true).run();
    assertThat(sink.all("t")).containsExactly("1|1", "8|8");
    assertThat(copy.with("sink.stagingTable", "t").failure()).contains("staging table");
    assertThat(copy.with("sink.stagingTable", "rowferry_ledger").failure())
        .contains("Rowferry's own table");
  }

  @Test
  default void generatedStagingTakesTheAliasAndGoes() {
    Db sink = create(TABLE);
    try (ManualRun run =
        new ManualRun(
            Copy.of(create(TABLE, "INSERT INTO t VALUES (1,1)"), sink, "t")
                .with("mode", "append")
                .with("sink.stagingTableAlias", "mine"))) {
      assertThat(sink.tables()).anyMatch(name -> name.startsWith("rowferry_stage_mine_"));
      run.complete();
    }
    assertThat(sink.all("t")).containsExactly("1|1");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void droppedIndexesReturnAfterSuccessAndFailure() {
    Db source = create(TABLE, "INSERT INTO t VALUES (1,1)");
    Db sink =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v int CHECK (v > 0))",
            "CREATE INDEX by_v ON t(v)",
            "CREATE UNIQUE INDEX one ON t(v, id)");
    Copy copy =
        Copy.of(source, sink, "t").with("sink.disableIndex", true).with("sink.analyze", true);
    try (ManualRun run = new ManualRun(copy)) {
      assertThat(sink.indexes("t")).containsExactly("one");
      run.complete();
    }
    assertThat(sink.indexes("t")).containsExactly("by_v", "one");
    assertThat(sink.analysedRows("t")).isOne();
    source.run("UPDATE t SET v = 0");
    for (Mode mode : Mode.values()) {
      copy.with("mode", mode).failure();
      assertThat(sink.indexes("t")).as("%s", mode).containsExactly("by_v", "one");
    }
  }

  @Test
  default void theUsersSqlRunsOnceBeforeAndOnceAfter() {
    Db sink =
        create(
            TABLE, "INSERT INTO t VALUES (5,5),(6,6)", "CREATE TABLE log(what varchar(9), n int)");
    Copy copy =
        Copy.of(create(TABLE, "INSERT INTO t VALUES (1,1)"), sink, "t")
            .with("sink.beforeSql", List.of("INSERT INTO log SELECT 'before?', count(*) FROM t"))
            .with("sink.afterSql", List.of("INSERT INTO log SELECT 'after', count(*) FROM t"));
    try (ManualRun run = new ManualRun(copy)) {
      run.steps().prepare(run.run());
      run.copy(0).steps().publish(run.run());
      run.complete();
    }
    assertThat(sink.all("log")).containsExactly("after|1", "before?|2");
    assertThat(copy.with("sink.beforeSql", List.of("DELETE FROM nope")).failure())
        .contains("before the load", "nope");
    assertThat(sink.all("t")).containsExactly("1|1");
  }

  @Test
  default void aReplaceKeepsTheRowsOutsideTheSinksFilter() {
    Db source = create(TABLE, "INSERT INTO t VALUES (1,1),(50,1)");
    for (String mode : List.of("complete", "complete-atomic")) {
      Db sink = create(TABLE, "INSERT INTO t VALUES (1,0),(2,0),(50,0)");
      Copy copy = Copy.of(source, sink, "t").with("mode", mode).with("source.where", "id < 10");
      assertThat(copy.with("sink.where", "nope < 10").failure()).contains("--sink-where");
      copy.with("sink.where", "id < 10").run();
      assertThat(sink.all("t")).as(mode).containsExactly("1|1", "50|0");
    }
  }

  @Test
  default void aColumnThatOnlyTheSinkComputesIsReported() {
    Db sink =
        create("CREATE TABLE t(id int PRIMARY KEY, v int GENERATED ALWAYS AS (id + 1) STORED)");
    assertThat(Copy.of(create(TABLE, "INSERT INTO t VALUES (1,9)"), sink, "t").run().warnings())
        .anyMatch(warning -> sink.lowerCaseNames(warning).contains("Column v is not copied"));
    assertThat(sink.all("t")).containsExactly("1|2");
  }
}
