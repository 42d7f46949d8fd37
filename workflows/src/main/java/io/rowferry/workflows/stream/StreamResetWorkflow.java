package io.rowferry.workflows.stream;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;

/** Makes a stopped stream forget some of its tables or, with none named, everything. */
@WorkflowInterface
public interface StreamResetWorkflow {
  /**
   * A stream that {@code startsOver} keeps the right to replace the rows of its replica's tables.
   */
  @WorkflowMethod
  void reset(StreamSpec stream, List<String> tables, boolean startsOver);
}
