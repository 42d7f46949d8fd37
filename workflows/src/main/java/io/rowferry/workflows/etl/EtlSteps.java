package io.rowferry.workflows.etl;

import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/** The activity that stores a batch. It is idempotent. */
@ActivityInterface
public interface EtlSteps {
  /** Transforms and stores all the records. If one is invalid, stores none and returns why. */
  @Nullable Refusal storeRecords(EtlBatch batch);
}
