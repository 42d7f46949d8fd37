package io.rowferry.workflows.stream;

import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Finds out whether an application can move from a stream's source to its replica. */
@WorkflowInterface
public interface CutoverWorkflow {
  /** The patience is for the replica to catch up; the comparison takes as long as it takes. */
  @WorkflowMethod
  Report cutOver(StreamSpec stream, long patienceSeconds);

  /**
   * The answer.
   *
   * @param position in the source's log, which the replica has reached
   */
  record Report(boolean safe, String message, String position, VerificationResult verification) {}
}
