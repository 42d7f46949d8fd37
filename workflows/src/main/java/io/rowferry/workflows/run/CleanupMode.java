package io.rowferry.workflows.run;

/** How a run that did not finish is wound up. Indexes and keys that it set aside always return. */
public enum CleanupMode {
  /** Cancelled for good: its staging, its unfinished new tables and its ledger rows go. */
  CANCELLED,
  /**
   * It met something that will not pass: staging goes, and chunks written in place stay for a
   * resume.
   */
  REFUSED,
  /** Stopped by a signal or an outage: every finished chunk stays for a resume. */
  INTERRUPTED
}
