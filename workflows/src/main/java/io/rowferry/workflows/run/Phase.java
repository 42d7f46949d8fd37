package io.rowferry.workflows.run;

/** Where a run is. */
public enum Phase {
  /** For room under a database's cap on connections. */
  WAITING,
  ANALYSING,
  PREPARING,
  COPYING,
  PUBLISHING,
  VERIFYING,
  REPAIRING,
  CLEANING_UP,
  DONE
}
