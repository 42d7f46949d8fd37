package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;

/** Declares that all the writes of a session, to any tables, commit or roll back together. */
public interface Transactions extends Capability {
  /** Runs the work with the triggers and foreign keys that a copy disables. It must not commit. */
  void enforcing(Runnable work);
}
