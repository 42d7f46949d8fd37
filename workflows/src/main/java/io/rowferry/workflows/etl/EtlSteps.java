package io.rowferry.workflows.etl;

import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/** The one step of a batch. It may run twice, with the effect of once. */
@ActivityInterface
public interface EtlSteps {
  /** Transforms the records and stores all of them, or says which one stands in the way. */
  @Nullable Refusal storeRecords(EtlBatch batch);
}
