package io.rowferry.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.TaskPage;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A run whose steps a test calls one by one. The test can stop early, as a killed process would.
 */
public final class ManualRun implements AutoCloseable {
  private final ReplicationEngine engine = Copy.engine();
  private final Run run;
  private final RunOutline outline;
  private Attempt holder = new Attempt();
  private CompletableFuture<?> holding = CompletableFuture.completedFuture(null);

  /** Analyses the job, starts the step that holds the lease and snapshot, and prepares the sink. */
  public ManualRun(Copy copy) {
    Run offered =
        new Run(UUID.randomUUID().toString(), copy.job(), UUID.randomUUID().toString(), null);
    outline = steps().analyse(offered);
    run = offered.plannedAs(outline);
    startHolder();
    steps().prepare(run);
  }

  public Run run() {
    return run;
  }

  public RunOutline outline() {
    return outline;
  }

  public ReplicationSteps steps() {
    return steps(new Attempt());
  }

  public ReplicationSteps steps(Attempt attempt) {
    return engine.steps(attempt);
  }

  public void startHolder() {
    Attempt attempt = new Attempt();
    holder = attempt;
    holding =
        CompletableFuture.runAsync(
            () -> steps(attempt).hold(run), task -> new Thread(task).start());
  }

  public void killHolder() {
    holder.cancel();
    holding.exceptionally(cancelled -> null).join();
  }

  public ManualRun copy(int... tasks) {
    IntStream.of(tasks).forEach(task -> steps().copyChunk(run, task));
    return this;
  }

  public List<Integer> pending() {
    return steps().pendingTasks(run, 0, outline.tasks()).tasks().stream()
        .map(TaskPage.Task::number)
        .toList();
  }

  /**
   * Copies pending tasks until the audit finds the run complete, and then publishes and finishes.
   */
  public ReplicationResult complete() {
    do {
      pending().forEach(this::copyUnlessRestarted);
    } while (!steps().audit(run).complete());
    ReplicationResult result = requireNonNull(steps().publish(run));
    steps().finish(run);
    return result;
  }

  @Override
  public void close() {
    killHolder();
    engine.close();
  }

  private void copyUnlessRestarted(int task) {
    try {
      copy(task);
    } catch (StepFailure failure) {
      assertThat(failure).hasMessageContaining("started over");
    }
  }
}
