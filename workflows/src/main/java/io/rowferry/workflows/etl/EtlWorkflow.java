package io.rowferry.workflows.etl;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import org.jspecify.annotations.Nullable;

/** Stores one batch. */
@WorkflowInterface
public interface EtlWorkflow {
  /** Returns null if every record is stored. */
  @WorkflowMethod
  @Nullable Refusal process(EtlBatch batch);
}
