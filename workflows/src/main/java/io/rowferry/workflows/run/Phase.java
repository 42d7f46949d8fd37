package io.rowferry.workflows.run;

/** Where a run is. */
public enum Phase {
  ANALYSING,
  PREPARING,
  COPYING,
  PUBLISHING,
  VERIFYING,
  CLEANING_UP,
  DONE
}
