package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Job;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Says what a job would do. */
@WorkflowInterface
public interface PlanWorkflow {
  @WorkflowMethod
  PlanPreview plan(Job job);
}
