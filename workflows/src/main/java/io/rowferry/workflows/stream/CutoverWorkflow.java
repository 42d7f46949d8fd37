package io.rowferry.workflows.stream;

import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Finds out whether an application can move from a stream's source to its replica. */
@WorkflowInterface
public interface CutoverWorkflow {
  /** Waits up to {@code waitSeconds} for the replica to catch up. The comparison has no limit. */
  @WorkflowMethod
  Report cutOver(StreamSpec stream, long waitSeconds);

  /**
   * Whether it is safe to switch and, if not, why.
   *
   * @param position in the source's log, which the replica has reached
   */
  record Report(boolean safe, String message, String position, VerificationResult verification) {}
}
