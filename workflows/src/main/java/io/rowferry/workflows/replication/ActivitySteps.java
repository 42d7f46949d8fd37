package io.rowferry.workflows.replication;

import io.rowferry.workflows.run.AuditResult;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import io.temporal.activity.ActivityOptions;
import io.temporal.workflow.Async;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The steps as a workflow calls them: each is an activity with its own options and summary. */
record ActivitySteps(StepOptions options) implements ReplicationSteps {

  @Override
  public RunOutline analyse(Run run) {
    return stub(options.analysis("Check the source and the sink, and plan the chunks"))
        .analyse(run);
  }

  @Override
  public void hold(Run run) {
    stub(options.holder("Keep the run's leases and the source's snapshot"))
        .hold(JobPayloads.shortened(run));
  }

  @Override
  public void prepare(Run run) {
    stub(options.step("Create, empty or stage the sink's tables"))
        .prepare(JobPayloads.shortened(run));
  }

  @Override
  public TaskPage pendingTasks(Run run, int from, int count) {
    return stub(options.step("List the next chunks to copy")).pendingTasks(run, from, count);
  }

  @Override
  public WorkTotals copyChunk(Run run, int task) {
    return startChunk(run, new TaskPage.Task(task, "Task " + task), null).get();
  }

  /** Starts the chunk without a workflow thread, so that many at once are cheap. */
  Promise<WorkTotals> startChunk(Run run, TaskPage.Task task, @Nullable String worker) {
    return Async.function(stub(options.chunk(task.label(), worker))::copyChunk, run, task.number());
  }

  @Override
  public AuditResult audit(Run run) {
    return stub(options.step("Check the sink against the ledger"))
        .audit(JobPayloads.shortened(run));
  }

  @Override
  public @Nullable ReplicationResult publish(Run run) {
    return stub(options.step("Merge staged rows, build indexes, move sequences"))
        .publish(JobPayloads.shortened(run));
  }

  /** Ignores cancellation, because the rows are already published. */
  @Override
  public void finish(Run run) {
    Workflow.newDetachedCancellationScope(
            () ->
                stub(options.step("Release the tables and clear the ledger"))
                    .finish(JobPayloads.shortened(run)))
        .run();
  }

  @Override
  public @Nullable SinkContents abandon(Run run, CleanupMode ending) {
    String summary = "Clean up after the " + ending.name().toLowerCase(Locale.ROOT) + " run";
    return stub(options.cleanup(summary)).abandon(JobPayloads.shortened(run), ending);
  }

  private static ReplicationSteps stub(ActivityOptions options) {
    return Workflow.newActivityStub(ReplicationSteps.class, options);
  }
}
