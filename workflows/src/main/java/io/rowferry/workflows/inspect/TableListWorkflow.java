package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Connection;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Lists the tables whose names contain a text, in any letter case. */
@WorkflowInterface
public interface TableListWorkflow {
  @WorkflowMethod
  TableList list(Connection connection, String containing);
}
