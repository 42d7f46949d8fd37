package io.rowferry.workflows.stream;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Lists a stream's dead letters, perhaps after replaying them. */
@WorkflowInterface
public interface DeadLettersWorkflow {
  @WorkflowMethod
  DeadLetters deadLetters(StreamSpec stream, boolean replay);
}
