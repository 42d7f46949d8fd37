package io.rowferry.workflows.run;

/** The stage that a run is in. */
public enum Phase {
  /** Waiting for connections under a database's connection limit. */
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
