package io.rowferry.benchmark;

import io.rowferry.servers.Database;

/** The source or the sink of a scenario. */
interface ScenarioEndpoint {
  Database database();

  /** Equal on both sides exactly when they hold the same rows. */
  String checksum();

  /** Puts a sink into the state in which every contender finds it. */
  void reset();
}
