package io.rowferry.workflows.migration;

/** How far a migration has come, as its target's ledger records it. */
public enum MigrationStage {
  STARTED,
  /** Every row is in the target. */
  LOADED,
  /** Nothing changes the target again. */
  FINISHED
}
