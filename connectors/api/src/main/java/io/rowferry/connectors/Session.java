package io.rowferry.connectors;

import io.rowferry.connectors.table.Catalog;

/** One connection, used by one thread. Closing it rolls back whatever is not committed. */
public interface Session extends CapabilityProvider, AutoCloseable {
  Catalog catalog();

  /**
   * The settings that decide how rows are formatted, without any secret. A run is resumed only with
   * the same settings, so that all its chunks have one format.
   */
  default String formatSettings() {
    return "";
  }

  /** The latest SQL statement that read or wrote rows in bulk, for tracing. Empty without SQL. */
  default String bulkStatement() {
    return "";
  }

  /** Stops the running statement and makes the session unusable. Any thread may call it. */
  void abort();

  @Override
  void close();
}
