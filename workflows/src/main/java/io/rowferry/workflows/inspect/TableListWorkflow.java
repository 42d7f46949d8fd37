package io.rowferry.workflows.inspect;

import io.temporal.workflow.WorkflowMethod;
import io.temporal.workflow.WorkflowInterface;
import io.rowferry.workflows.job.Connection;
/** Lists the tables whose names contain a text, in any letter case. */
@WorkflowInterface
public interface TableListWorkflow {
  @WorkflowMethod
  TableList list(Connection connection, String containing);
}
