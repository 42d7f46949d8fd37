package io.rowferry.workflows.stream;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks for what would keep a stream from running. */
@WorkflowInterface
public interface StreamCheckWorkflow {
  /**
   * For a new stream, whatever is kept under its name already is a problem, too.
   *
   * @param others the streams with which it could form a cycle
   */
  @WorkflowMethod
  StreamCheck check(StreamSpec stream, boolean isNew, @Nullable List<StreamSpec> others);
}
