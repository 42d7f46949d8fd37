package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Job;
import io.temporal.workflow.WorkflowMethod;
import io.temporal.workflow.WorkflowInterface;
/** Says what a job would do. */
@WorkflowInterface
public interface PlanWorkflow {
  @WorkflowMethod
  PlanPreview plan(Job job);
}
