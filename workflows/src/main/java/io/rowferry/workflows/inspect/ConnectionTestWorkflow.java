package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Connection;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Opens a connection from a worker. */
@WorkflowInterface
public interface ConnectionTestWorkflow {
  @WorkflowMethod
  Reach test(Connection connection);
}
