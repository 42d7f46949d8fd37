package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests steps that run twice, and runs that are killed. */
public interface CrashContract extends SqlStoreUnderTest {
  String KEYLESS = "CREATE TABLE t(id int, v int)";

  private Db thirtyRows() {
    return create("CREATE TABLE t(id int NOT NULL PRIMARY KEY, v int)").fill("t", 30, "n, n");
  }

  @FromEverySource
  default void eachTableHasItsOwnRecordOfWhatIsDone(TestDialect from) {
    Db source =
        from.create(
            "CREATE TABLE a(v int)",
            "CREATE TABLE b(v int)",
            "INSERT INTO a VALUES (1)",
            "INSERT INTO b VALUES (2)");
    Db sink = create();
    Copy copy = Copy.of(source, sink).with("source.tables", List.of("a", "b"));
    copy.run();
    try (ManualRun run = new ManualRun(copy)) {
      assertThat(run.copy(0, 0).complete().rows()).isEqualTo(2);
    }
    assertThat(List.of(sink.all("a"), sink.all("b"))).containsExactly(List.of("1"), List.of("2"));
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  default void everyStepMayRunTwice(Mode mode) {
    Db source = thirtyRows();
    Db sink = create(KEYLESS);
    try (ManualRun run =
        new ManualRun(Copy.of(source, sink, "t").with("mode", mode).with("chunkRows", 10))) {
      run.copy(0);
      assertThat(run.steps().analyse(run.run())).isEqualTo(run.outline());
      run.steps().prepare(run.run());
      run.copy(0, 1, 2, 1);
      ReplicationResult first = run.steps().publish(run.run());
      run.copy(2).steps().prepare(run.run());
      assertThat(run.complete()).isEqualTo(first);
      run.steps().finish(run.run());
      assertThatThrownBy(() -> run.copy(0)).hasMessageContaining("no longer owns");
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  @Essential
  default void aResumeGivesTheSourceAsItIsThen(Mode mode) {
    Db source = thirtyRows();
    Db sink = create(KEYLESS);
    Copy copy = Copy.of(source, sink, "t").with("mode", mode).with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    source.run("UPDATE t SET v = -v");
    assertThat(copy.with("resume", true).run().rows()).isEqualTo(30);
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  @Essential
  default void aSecondRunIsRefusedWhileTheFirstLivesAndFencesItOnceItIsDead() {
    Db source = thirtyRows();
    Db sink = create(KEYLESS);
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10);
    try (ManualRun first = new ManualRun(copy)) {
      first.copy(0);
      assertThat(copy.failure()).contains(first.run().id(), "is writing");
      first.killHolder();
      copy.run();
      assertThatThrownBy(() -> first.copy(1)).hasMessageContaining("no longer owns");
      assertThatThrownBy(() -> first.steps().prepare(first.run()))
          .hasMessageContaining("no longer owns");
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  default void cleanupRemovesWhatKilledRunsLeft() {
    Db source = thirtyRows();
    Db sink =
        create(
            KEYLESS,
            "CREATE INDEX by_v ON t(v)",
            "CREATE TABLE staged(id int, v int)",
            "INSERT INTO staged VALUES (7,7)");
    Copy indexed = Copy.of(source, sink, "t").with("sink.disableIndex", true);
    for (Copy copy :
        List.of(
            indexed,
            Copy.of(source, sink, "t").with("sink.table", "staged").with("mode", "complete-atomic"),
            Copy.of(source, sink, "t").with("sink.table", "fresh"))) {
      try (ManualRun run = new ManualRun(copy.with("chunkRows", 10))) {
        run.copy(0);
      }
    }
    assertThat(sink.indexes("t")).isEmpty();
    try (ReplicationEngine engine = Copy.engine()) {
      assertThat(engine.cleanup(indexed.job().sink(), new Attempt()))
          .anyMatch(line -> sink.lowerCaseNames(line).contains("by_v"));
    }
    assertThat(sink.indexes("t")).containsExactly("by_v");
    assertThat(sink.tables()).containsExactly("rowferry_ledger", "staged", "t");
    assertThat(sink.all("staged")).containsExactly("7|7");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void aChunkThatIsHeldToItsBandwidthCanBeCancelledAndLeavesNoRow() {
    Db source = create("CREATE TABLE t(id int PRIMARY KEY, v int)").fill("t", 50_000, "n, n");
    Db sink = create(KEYLESS);
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("bandwidthThrottling", 1))) {
      Attempt attempt = new Attempt();
      CompletableFuture<?> chunk =
          CompletableFuture.runAsync(
              () -> run.steps(attempt).copyChunk(run.run(), 0), task -> new Thread(task).start());
      await().until(() -> attempt.rows() > 0);
      assertThat(attempt.rows()).isLessThan(50_000);
      attempt.cancel();
      assertThatThrownBy(chunk::join).hasMessageContaining("Cancelled");
      run.steps().abandon(run.run(), CleanupMode.CANCELLED);
    }
    assertThat(sink.all("t")).isEmpty();
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void aResumeStartsOverATableThatWasEmptiedMeanwhile() {
    Db source = thirtyRows();
    for (String change : List.of("DELETE FROM t", "DROP TABLE t")) {
      Db sink = create();
      Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10);
      try (ManualRun run = new ManualRun(copy)) {
        run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
      }
      sink.run(change);
      copy.with("resume", true).run();
      assertThat(sink.all("t")).as(change).isEqualTo(source.all("t"));
    }
  }

  @Test
  default void aResumeAfterTheLastStatementFailedAppendsNothingTwice() {
    Db source = thirtyRows();
    Db sink = create(KEYLESS);
    Copy copy = Copy.of(source, sink, "t").with("mode", "append");
    assertThat(copy.with("sink.afterSql", "DELETE FROM nope").failure())
        .contains("The rows are in the sink", "resume", "nope");
    copy.with("sink.afterSql", "DELETE FROM t WHERE id < 0").with("resume", true).run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  default void aResumeAfterAFinishedAppendIsRefused() {
    Db source = thirtyRows();
    Db sink = create(KEYLESS);
    Copy copy = Copy.of(source, sink, "t").with("mode", "append").with("resume", true);
    copy.run();

    assertThat(copy.failure()).contains("no unfinished run", "without resume");
    assertThat(sink.all("t")).isEqualTo(source.all("t"));

    copy.with("allowNewRun", true).run();
    assertThat(sink.all("t")).hasSize(60);
  }
}
