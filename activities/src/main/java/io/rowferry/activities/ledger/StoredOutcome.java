package io.rowferry.activities.ledger;

import java.util.List;

/** The outcome of a table's stage in the ledger. */
record StoredOutcome(long deleted, List<String> warnings) {
  static StoredOutcome of(Ledger.Outcome outcome) {
    return new StoredOutcome(outcome.deleted(), outcome.warnings());
  }

  Ledger.Outcome restore() {
    return new Ledger.Outcome(deleted, warnings);
  }
}
