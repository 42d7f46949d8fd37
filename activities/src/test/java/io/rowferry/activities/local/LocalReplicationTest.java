package io.rowferry.activities.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.AuditResult;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.secret.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the local runner's retries and cleanup, with steps that fail when a test tells them to. */
class LocalReplicationTest {
  private static final int TASKS = 2500;
  private static final int WINDOW = 3;
  private static final Job JOB =
      JobDocuments.parse(
          """
          {"source": {"connect": "a", "table": "t"}, "sink": {"connect": "b"}}""");

  private final List<Integer> copied = new CopyOnWriteArrayList<>();
  private final List<CleanupMode> endings = new CopyOnWriteArrayList<>();
  private final AtomicInteger analyses = new AtomicInteger();
  private final AtomicInteger inFlight = new AtomicInteger();
  private final CountDownLatch secondHold = new CountDownLatch(2);
  private final LocalReplication replication =
      new LocalReplication(
          Steps::new,
          attempt -> new ReplicationEngine(new Secrets(Map.of())).verification(attempt),
          ProgressListener.NONE,
          Duration.ofMillis(1));
  private Runnable duringAnalysis = () -> {};
  private BiConsumer<Integer, Attempt> duringCopy = (task, attempt) -> {};

  @Test
  void copiesEveryTaskOnceDespiteRetryableFailures() {
    Set<Integer> failed = ConcurrentHashMap.newKeySet();
    duringCopy =
        (task, attempt) -> {
          assertThat(inFlight.get()).isLessThanOrEqualTo(WINDOW);
          if (task % 500 == 0 && failed.add(task)) {
            throw new StepFailure(StepFailure.Kind.TRANSIENT, "lost");
          }
        };

    replication.run(JOB);

    assertThat(copied.stream().sorted()).isEqualTo(IntStream.range(0, TASKS).boxed().toList());
    assertThat(endings).isEmpty();
  }

  @Test
  void aRefusedChunkStopsTheOthersBeforeTheRunIsWoundUp() {
    duringCopy =
        (task, attempt) -> {
          if (task == WINDOW - 1) {
            throw new StepFailure(StepFailure.Kind.PERMANENT, "too long");
          }
          attempt.pause(Duration.ofDays(1));
        };

    assertThatThrownBy(() -> replication.run(JOB)).hasMessage("too long");
    assertThat(endings).containsExactly(CleanupMode.REFUSED);
  }

  @Test
  void anOutageThatLastsLeavesTheRunForAResume() {
    duringCopy =
        (task, attempt) -> {
          throw new StepFailure(StepFailure.Kind.TRANSIENT, "lost");
        };

    assertThatThrownBy(() -> replication.run(JOB)).hasMessage("lost");
    assertThat(endings).containsExactly(CleanupMode.INTERRUPTED);
  }

  @Test
  void cancellingStopsTheAttemptsAndLeavesTheRunForAResume() {
    duringCopy =
        (task, attempt) -> {
          replication.cancel();
          attempt.pause(Duration.ofDays(1));
        };

    assertThatThrownBy(() -> replication.run(JOB)).hasMessage("Cancelled.");
    assertThat(endings).containsExactly(CleanupMode.INTERRUPTED);
  }

  @Test
  void anUnreachableHostIsTriedOnlyTwice() {
    duringAnalysis =
        () -> {
          throw new StepFailure(StepFailure.Kind.TRANSIENT, "unreachable");
        };

    assertThatThrownBy(() -> replication.run(JOB)).hasMessage("unreachable");
    assertThat(analyses).hasValue(2);
    assertThat(endings).isEmpty();
  }

  private final class Steps implements ReplicationSteps {
    private final Attempt attempt;

    Steps(Attempt attempt) {
      this.attempt = attempt;
    }

    @Override
    public RunOutline analyse(Run run) {
      analyses.incrementAndGet();
      duringAnalysis.run();
      return new RunOutline(
          run.id(), 1, TASKS, TASKS, TASKS, WINDOW, WorkTotals.NONE, false, List.of());
    }

    /** Fails once. No run gets past {@link #prepare} unless it is started again. */
    @Override
    public void hold(Run run) {
      secondHold.countDown();
      if (secondHold.getCount() > 0) {
        throw new StepFailure(StepFailure.Kind.TRANSIENT, "lost");
      }
      attempt.pause(Duration.ofDays(1));
    }

    @Override
    public void prepare(Run run) {
      try {
        assertThat(secondHold.await(1, TimeUnit.MINUTES)).isTrue();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public TaskPage pendingTasks(Run run, int from, int count) {
      int end = Math.min(TASKS, from + count);
      return new TaskPage(
          IntStream.range(from, end).mapToObj(number -> new TaskPage.Task(number, "")).toList(),
          end == TASKS ? null : end,
          null);
    }

    @Override
    public WorkTotals copyChunk(Run run, int task) {
      inFlight.incrementAndGet();
      try {
        duringCopy.accept(task, attempt);
        copied.add(task);
        return new WorkTotals(1, 1, 1, 0);
      } finally {
        inFlight.decrementAndGet();
      }
    }

    @Override
    public AuditResult audit(Run run) {
      return new AuditResult(true, WorkTotals.NONE, null);
    }

    @Override
    public ReplicationResult publish(Run run) {
      return new ReplicationResult(run.id(), 0, 0, 0, 0, 0, 1, List.of(), true, List.of());
    }

    @Override
    public void finish(Run run) {}

    @Override
    public SinkContents abandon(Run run, CleanupMode ending) {
      if (inFlight.get() == 0 && !attempt.isCancelled()) {
        endings.add(ending);
      }
      return null;
    }
  }
}
