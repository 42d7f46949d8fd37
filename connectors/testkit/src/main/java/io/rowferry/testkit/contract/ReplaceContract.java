package io.rowferry.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.SinkContents.Holds;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;
import java.util.UUID;
import org.assertj.core.groups.Tuple;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Tests what the default mode does to a table that has rows, and what it reports. */
public interface ReplaceContract extends SqlStoreUnderTest {
  String CHECKED = "CREATE TABLE t(id int PRIMARY KEY, v int CHECK (v <> 25))";

  private Db thirtyNewRows() {
    return create("CREATE TABLE t(id int NOT NULL PRIMARY KEY, v int)").fill("t", 30, "n, n");
  }

  private Db twoOldRows() {
    return create(CHECKED, "INSERT INTO t VALUES (1,-1),(99,-99)");
  }

  private static List<Tuple> held(@Nullable SinkContents contents) {
    return requireNonNull(contents).tables().stream()
        .map(table -> tuple(table.holds(), table.newRows(), table.replaced()))
        .toList();
  }

  @Test
  @Essential
  default void aBadValueLateInTheTableLeavesTheOldRows() {
    Db source = thirtyNewRows();
    Db sink = twoOldRows();
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10).with("jobs", 1);
    StepFailure failure = catchThrowableOfType(StepFailure.class, copy::run);
    assertThat(sink.all("t")).containsExactly("1|-1", "99|-99");
    assertThat(held(failure.sink())).containsExactly(tuple(Holds.OLD_ROWS, 0L, 0L));
    assertThat(sink.leftovers()).isEmpty();

    source.run("DELETE FROM t WHERE id = 25");
    ReplicationResult result = copy.run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(List.of(result.replaced(), result.deleted())).containsExactly(2L, 0L);
    assertThat(requireNonNull(result.sink()).summary())
        .endsWith("now holds 29 new rows, in place of 2 old rows.");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void theOldRowsSurviveACancellationAndAnInterruption() {
    Db source = thirtyNewRows().run("DELETE FROM t WHERE id = 25");
    Db sink = twoOldRows();
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10);
    for (CleanupMode ending : List.of(CleanupMode.CANCELLED, CleanupMode.INTERRUPTED)) {
      try (ManualRun run = new ManualRun(copy)) {
        run.copy(0);
        assertThat(sink.all("t")).containsExactly("1|-1", "99|-99");
        assertThat(held(run.steps().abandon(run.run(), ending)))
            .containsExactly(tuple(Holds.OLD_ROWS, 0L, 0L));
      }
      assertThat(sink.all("t")).containsExactly("1|-1", "99|-99");
    }
    assertThat(copy.with("resume", true).run().replaced()).isEqualTo(2);
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void emptyingFirstIsAChoiceAndItsFailureSaysWhatIsLost() {
    Db sink = twoOldRows();
    Copy copy = Copy.of(thirtyNewRows(), sink, "t").with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy.with("sink.emptyFirst", true))) {
      assertThat(sink.tables()).containsExactly("rowferry_ledger", "t");
      assertThat(sink.all("t")).isEmpty();
      SinkContents left = run.copy(0).steps().abandon(run.run(), CleanupMode.REFUSED);
      assertThat(held(left))
          .containsExactly(tuple(Holds.SOME_NEW_ROWS, (long) sink.all("t").size(), 2L));
    }
    // Nothing proves that these rows are still only the failed run's, so they count as old rows.
    List<String> partial = sink.all("t");
    copy.with("sink.emptyFirst", false).failure();
    assertThat(sink.all("t")).isNotEmpty().isEqualTo(partial);
  }

  @Test
  default void anEmptyTableIsLoadedDirectlyUnlessItGainsRowsFirst() {
    Db sink = create(CHECKED);
    Copy copy = Copy.of(thirtyNewRows(), sink, "t");
    assertThat(copy.plan().tables().get(0).mode()).isEqualTo(Mode.COMPLETE);
    try (ReplicationEngine engine = Copy.engine()) {
      ReplicationSteps steps = engine.steps(new Attempt());
      Run run = new Run(UUID.randomUUID().toString(), copy.job());
      steps.analyse(run);
      sink.run("INSERT INTO t VALUES (99,-99)");
      assertThatThrownBy(() -> steps.prepare(run)).hasMessageContaining("now it has rows");
      assertThat(held(steps.abandon(run, CleanupMode.REFUSED)))
          .containsExactly(tuple(Holds.OLD_ROWS, 0L, 0L));
    }
    assertThat(sink.all("t")).containsExactly("99|-99");
  }

  @Test
  default void anEmptyChildIsPublishedTogetherWithItsFilledParent() {
    String parent = "CREATE TABLE p(id int PRIMARY KEY)";
    String child = "CREATE TABLE c(id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p(id))";
    Db source = create(parent, child, "INSERT INTO p VALUES (2)", "INSERT INTO c VALUES (7,2)");
    Db sink = create(parent, child, "INSERT INTO p VALUES (1)");
    Copy copy = Copy.of(source, sink).with("source.tables", List.of("p", "c"));
    try (ManualRun run = new ManualRun(copy)) {
      run.pending().forEach(run::copy);
      assertThat(List.of(sink.all("p"), sink.all("c"))).containsExactly(List.of("1"), List.of());
      run.complete();
    }
    assertThat(List.of(sink.all("p"), sink.all("c"))).containsExactly(List.of("2"), List.of("7|2"));
    assertThat(sink.parents("c")).containsExactly("p");
  }
}
