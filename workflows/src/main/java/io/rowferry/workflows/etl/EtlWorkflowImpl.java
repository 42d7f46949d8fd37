package io.rowferry.workflows.etl;

import io.rowferry.workflows.replication.SingleStep;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

public final class EtlWorkflowImpl implements EtlWorkflow {
  private static final int ATTEMPTS = 3;

  @Override
  public @Nullable Refusal process(EtlBatch batch) {
    return new SingleStep<>(EtlSteps.class, ATTEMPTS, Duration.ofSeconds(30))
        .run(steps -> steps.storeRecords(batch));
  }
}
