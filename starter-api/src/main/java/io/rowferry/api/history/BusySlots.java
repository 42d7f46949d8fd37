package io.rowferry.api.history;

import io.grpc.Context;
import io.rowferry.workflows.replication.ReplicationWorkflow;
import io.rowferry.workflows.replication.VerificationWorkflow;
import io.rowferry.workflows.run.Phase;
import io.temporal.api.enums.v1.PendingActivityState;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** Counts the workers' busy chunk slots, for an autoscaler. */
@Component
public final class BusySlots {
  private static final Set<Phase> COMPARING = Set.of(Phase.VERIFYING, Phase.REPAIRING);

  private final RunRepository runs;
  private final Executions executions;

  BusySlots(RunRepository runs, Executions executions) {
    this.runs = runs;
    this.executions = executions;
  }

  /** Throws if Temporal does not answer in time: too low a count would scale busy workers away. */
  public long count() {
    AtomicLong busy = new AtomicLong();
    try (Context.CancellableContext limit = Deadlines.after(Duration.ofSeconds(2))) {
      limit.run(
          () -> {
            runs.running().forEach(run -> busy.addAndGet(slotsOf(run)));
            executions.list(
                VerificationWorkflow.TYPE,
                "ExecutionStatus = 'Running'",
                page ->
                    page.forEach(
                        found ->
                            busy.addAndGet(
                                steps(
                                    VerificationWorkflow.TYPE,
                                    found.getExecution().getWorkflowId()))));
          });
    }
    return busy.get();
  }

  /** A run that is at another step, such as building an index, keeps a worker busy too. */
  private long slotsOf(ReplicationStatus run) {
    Phase phase = run.phase();
    if (phase == Phase.WAITING) {
      return 0;
    }
    return Math.max(
        1,
        phase != null && COMPARING.contains(phase)
            ? steps(ReplicationWorkflow.TYPE, run.id())
            : run.chunks().running());
  }

  private long steps(String type, String id) {
    return executions.describe(type, id, "").stream()
        .flatMap(workflow -> workflow.getPendingActivitiesList().stream())
        .filter(step -> step.getState() == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED)
        .count();
  }
}
