package io.rowferry.workflows.run;

/** Where a run is. */
public enum Phase {
  ANALYSING,
  PREPARING,
  COPYING,
  PUBLISHING,
  VERIFYING,
  REPAIRING,
  CLEANING_UP,
  DONE
}
