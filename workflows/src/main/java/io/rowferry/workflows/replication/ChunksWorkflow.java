package io.rowferry.workflows.replication;

import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.WorkTotals;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Copies the tasks that would not fit in the parent's history, one page in each of its runs. */
@WorkflowInterface
public interface ChunksWorkflow {
  /** Returns all that the run has copied. */
  @WorkflowMethod
  WorkTotals copy(Remainder remainder);

  /** The tasks from number {@code from} on, and what was done before them. */
  record Remainder(Run run, RunOutline outline, int from, WorkTotals done) {}
}
