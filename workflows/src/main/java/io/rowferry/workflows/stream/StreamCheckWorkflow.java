package io.rowferry.workflows.stream;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Looks for what would keep a stream from running. */
@WorkflowInterface
public interface StreamCheckWorkflow {
  /** For a new stream, whatever is kept under its name already is a problem, too. */
  @WorkflowMethod
  StreamCheck check(StreamSpec stream, boolean isNew);
}
