package io.rowferry.connectors;

import io.rowferry.connectors.table.Catalog;

/** One connection, for one thread. Closing it undoes whatever is not committed. */
public interface Session extends AutoCloseable {
  Catalog catalog();

  /** Stops the statement in flight and spoils the session. May be called from any thread. */
  void abort();

  @Override
  void close();
}
