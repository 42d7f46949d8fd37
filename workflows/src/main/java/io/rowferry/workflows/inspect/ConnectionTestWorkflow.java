package io.rowferry.workflows.inspect;

import io.temporal.workflow.WorkflowMethod;
import io.temporal.workflow.WorkflowInterface;
import io.rowferry.workflows.job.Connection;
/** Opens a connection from a worker. */
@WorkflowInterface
public interface ConnectionTestWorkflow {
  @WorkflowMethod
  Reach test(Connection connection);
}
