package io.rowferry.connectors.migration;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.source.SourceSession;

/** A capability of a sink session: it copies data that is in no table, such as large objects. */
public interface ObjectTransfer extends Capability {
  /**
   * Copies inside the session's transaction, and does not commit.
   *
   * @param what the {@link ObjectStep#transfer} of the plan
   * @param source reads the load's snapshot, if that is still open
   */
  void copy(String what, SourceSession source);
}
