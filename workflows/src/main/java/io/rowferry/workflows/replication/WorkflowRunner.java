package io.rowferry.workflows.replication;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.gate.ConnectionPermits;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Runner;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationRunner;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.run.WorkerHost;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a replication's steps as activities. */
final class WorkflowRunner implements Runner {
  private final Job job;
  private final ProgressReporter board;
  private final ConnectionPermits permits;
  private final CancellationScope wholeRun = CancellationScope.current();
  private ActivitySteps steps = new ActivitySteps(StepOptions.UNPLANNED);
  private @Nullable RunOutline planned;
  private @Nullable ActivityFailure hostLost;

  WorkflowRunner(Job job, ProgressReporter board, ConnectionPermits permits) {
    this.permits = permits;
    this.job = job;
    this.board = board;
  }

  @Override
  public ReplicationSteps steps() {
    return steps;
  }

  /** Temporal generates this id at random, and it is never stored in a sink. */
  @Override
  public String planKey() {
    return Workflow.getInfo().getFirstExecutionRunId();
  }

  @Override
  public void planned(RunOutline outline) {
    steps = new ActivitySteps(new StepOptions(outline));
    planned = outline;
    board.planned(outline);
    WorkerHost host = outline.host();
    // Setting an attribute that the namespace lacks would fail every later workflow task.
    if (host != null && host.searchable()) {
      SearchAttributes.upsert(job);
    }
  }

  @Override
  public void entered(Phase phase, WorkTotals done) {
    board.copied(done);
    board.entered(phase);
  }

  @Override
  public <T> T holding(Run run, Supplier<T> body) {
    List<T> result = new ArrayList<>();
    CancellationScope work = Workflow.newCancellationScope(() -> result.add(body.get()));
    // Detached, so that a cancelled run keeps its leases until its chunks have stopped.
    CancellationScope holder =
        Workflow.newDetachedCancellationScope(() -> Async.procedure(() -> hold(run, work)));
    holder.run();
    try {
      work.run();
    } catch (RuntimeException failure) {
      holder.cancel();
      throw requireNonNullElse(hostLost, failure);
    }
    holder.cancel();
    return result.get(0);
  }

  private void hold(Run run, CancellationScope work) {
    try {
      steps.hold(run);
    } catch (ActivityFailure failure) {
      // Any other cause also fails the steps that depend on the hold step, and they report it.
      if (TemporalFailures.isUnclaimed(failure)) {
        hostLost = failure;
        work.cancel();
      }
    }
  }

  @Override
  public void copyPending(Run run, RunOutline outline) {
    Run brief = JobPayloads.brief(run);
    Integer next = 0;
    if (!Workflow.getInfo().isContinueAsNewSuggested()) {
      next =
          new ChunkWindow(brief, outline, board.progress().done(), permits, this::copied)
              .copyPage(0);
    }
    if (next != null) {
      delegate(new ChunksWorkflow.Remainder(brief, outline, next, board.progress().done()));
    }
  }

  private void copied(
      int unusedTask, WorkTotals done, FinishedTasks frontier, boolean worthRecording) {
    board.reached(frontier);
    board.copied(done);
    if (worthRecording) {
      board.record();
    }
  }

  private void delegate(ChunksWorkflow.Remainder remainder) {
    String id =
        Workflow.getInfo().getWorkflowId()
            + "-chunks-"
            + Workflow.randomUUID().toString().substring(0, 8);
    ChunksWorkflow child =
        Workflow.newChildWorkflowStub(
            ChunksWorkflow.class,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(id)
                .setStaticSummary(WebUiText.summary("Chunks of " + job.title()))
                .setCancellationType(ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED)
                .build());
    board.delegated(id);
    // From here on only the child knows which tasks are finished.
    board.reached(new FinishedTasks(0, 0, List.of()));
    board.record();
    board.copied(child.copy(remainder));
    board.delegated(null);
  }

  @Override
  public VerificationRunner verifier() {
    return new WorkflowVerifier(board, planned);
  }

  @Override
  public void sinkHolds(SinkContents contents) {
    board.sinkHolds(contents);
  }

  @Override
  public CleanupMode endingOf(RuntimeException failure) {
    if (wholeRun.isCancelRequested()) {
      return CleanupMode.CANCELLED;
    }
    return TemporalFailures.explain(failure).kind() == StepFailure.Kind.PERMANENT
        ? CleanupMode.REFUSED
        : CleanupMode.INTERRUPTED;
  }

  @Override
  public void windUp(Runnable action) {
    board.delegated(null);
    board.entered(Phase.CLEANING_UP);
    try {
      Workflow.newDetachedCancellationScope(action).run();
    } catch (ActivityFailure failure) {
      board.warn(
          "Cleaning up after the run failed: " + TemporalFailures.explain(failure).getMessage());
    }
  }
}
