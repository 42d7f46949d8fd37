package io.rowferry.workflows.etl;

import io.rowferry.workflows.replication.Errand;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The code of the {@link EtlWorkflow}. */
public final class DurableEtl implements EtlWorkflow {
  private static final int ATTEMPTS = 3;

  @Override
  public @Nullable Refusal process(EtlBatch batch) {
    return new Errand<>(EtlSteps.class, ATTEMPTS, Duration.ofSeconds(30))
        .run(steps -> steps.storeRecords(batch));
  }
}
