package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import org.jspecify.annotations.Nullable;

/** Compares a job's source and sink. Differences are reported in the result, not as a failure. */
@WorkflowInterface
public interface VerificationWorkflow {
  String TYPE = "VerificationWorkflow";

  /** Takes the same document as a {@link ReplicationWorkflow}. */
  @WorkflowMethod
  VerificationResult run(@Nullable JsonNode document);

  @QueryMethod
  Progress progress();
}
