package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;

/** Runs the user's own SQL before and after a load. */
public interface UserSql extends Capability {
  /** Runs the statement with triggers and foreign keys enabled. */
  void executeForUser(String statement);
}
