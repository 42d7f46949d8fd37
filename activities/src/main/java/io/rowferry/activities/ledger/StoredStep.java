package io.rowferry.activities.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link StepRecord} in the ledger. */
record StoredStep(String state, List<String> notes, @Nullable String reload, boolean unproved) {
  static StoredStep of(StepRecord step) {
    return new StoredStep(step.state().name(), step.notes(), step.reload(), step.unproved());
  }

  StepRecord restore() {
    return new StepRecord(StepRecord.StepState.valueOf(state), notes, reload, unproved);
  }
}
