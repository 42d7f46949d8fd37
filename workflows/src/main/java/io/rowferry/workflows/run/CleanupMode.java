package io.rowferry.workflows.run;

/** How to clean up after an unfinished run. Dropped indexes and keys are always restored. */
public enum CleanupMode {
  /** The run was cancelled. Remove its staging tables, unfinished new tables and ledger rows. */
  CANCELLED,
  /** The run failed permanently. Remove staging, but keep directly written chunks for a resume. */
  REFUSED,
  /** A signal or an outage stopped the run. Keep every finished chunk for a resume. */
  INTERRUPTED
}
