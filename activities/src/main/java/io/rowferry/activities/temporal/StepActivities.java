package io.rowferry.activities.temporal;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.replication.QueueType;
import io.rowferry.workflows.run.AuditResult;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.run.WorkerHost;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import io.temporal.activity.Activity;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of replications and verifications, as activities. */
public final class StepActivities implements ReplicationSteps, VerificationSteps {
  private static final Logger log = LoggerFactory.getLogger(StepActivities.class);

  private static final Duration SLOT_POLL_INTERVAL = Duration.ofMillis(20);

  private final ReplicationEngine engine;
  private final ActivityAttempts attempts;
  private final Supplier<WorkerHost> host;
  private final Semaphore ownSlots;

  public StepActivities(
      ReplicationEngine engine,
      ActivityAttempts attempts,
      Supplier<WorkerHost> host,
      int chunkSlots) {
    this.ownSlots = new Semaphore(chunkSlots);
    this.engine = engine;
    this.attempts = attempts;
    this.host = host;
  }

  @Override
  public RunOutline analyse(Run run) {
    RunOutline outline = call(steps -> steps.analyse(run).withHost(host.get()));
    log.info("Run {} copies {} in {} chunks", outline.runId(), run.job(), outline.chunks());
    return outline;
  }

  @Override
  public void hold(Run run) {
    perform(steps -> steps.hold(run));
  }

  @Override
  public void prepare(Run run) {
    perform(steps -> steps.prepare(run));
  }

  @Override
  public TaskPage pendingTasks(Run run, int from, int count) {
    return call(steps -> steps.pendingTasks(run, from, count));
  }

  @Override
  public WorkTotals copyChunk(Run run, int task) {
    return attempts.run(
        task, attempt -> inSlot(attempt, () -> engine.steps(attempt).copyChunk(run, task)));
  }

  @Override
  public AuditResult audit(Run run) {
    return call(steps -> steps.audit(run));
  }

  @Override
  public @Nullable ReplicationResult publish(Run run) {
    ReplicationResult result = call(steps -> steps.publish(run));
    if (result != null) {
      log.info("Run {} has published {} rows", run.id(), result.rows());
    }
    return result;
  }

  @Override
  public void finish(Run run) {
    perform(steps -> steps.finish(run));
  }

  @Override
  public @Nullable SinkContents abandon(Run run, CleanupMode ending) {
    return call(steps -> Optional.ofNullable(steps.abandon(run, ending))).orElse(null);
  }

  @Override
  public VerificationPlan survey(Run run, int maxShares) {
    return attempts.run(
        attempt -> engine.verification(attempt).survey(run, maxShares).withHost(host.get()));
  }

  @Override
  public Comparison compare(Run run, VerificationPlan.TableRange share) {
    return attempts.run(attempt -> engine.verification(attempt).compare(run, share));
  }

  @Override
  public Repair repair(Run run, List<String> tables) {
    return attempts.run(attempt -> engine.verification(attempt).repair(run, tables));
  }

  /** The task queue for the steps of the runs whose snapshots this process holds. */
  public String ownQueue() {
    return QueueType.CHUNKS.on(engine.process());
  }

  /**
   * Limits parallel chunks on the process's own queue. That queue must accept every step at once,
   * because a step that waits in it is taken as proof that the process is gone.
   */
  private <T> T inSlot(Attempt attempt, Supplier<T> chunk) {
    if (!Activity.getExecutionContext().getInfo().getActivityTaskQueue().equals(ownQueue())) {
      return chunk.get();
    }
    while (!ownSlots.tryAcquire()) {
      attempt.pause(SLOT_POLL_INTERVAL);
    }
    try {
      return chunk.get();
    } finally {
      ownSlots.release();
    }
  }

  private void perform(Consumer<ReplicationSteps> step) {
    call(
        steps -> {
          step.accept(steps);
          return true;
        });
  }

  private <T> T call(Function<ReplicationSteps, T> step) {
    return attempts.run(attempt -> step.apply(engine.steps(attempt)));
  }
}
