package io.rowferry.connectors;

import io.rowferry.connectors.table.Catalog;

/** One connection, for one thread. Closing it undoes whatever is not committed. */
public interface Session extends CapabilityProvider, AutoCloseable {
  Catalog catalog();

  /**
   * Whatever in the address, with no secret, decides how rows are spelt. A run is resumed only
   * under the same, or its chunks would not fit together.
   */
  default String formatSettings() {
    return "";
  }

  /** The SQL that last read or wrote rows in bulk, for a trace; empty in a store that has none. */
  default String bulkStatement() {
    return "";
  }

  /** Stops the statement in flight and spoils the session. May be called from any thread. */
  void abort();

  @Override
  void close();
}
