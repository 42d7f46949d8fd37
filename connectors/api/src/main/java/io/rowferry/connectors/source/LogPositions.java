package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;

/**
 * Finds the log position that matches a session's view of a table, in a source that cannot export
 * snapshots. One session blocks the table's writers while another begins its view.
 */
public interface LogPositions extends Capability {
  /** Blocks the table's writers until this session closes, and returns the log position. */
  String hold(TableName table);

  /** Begins a consistent view, which this session reads from now on. */
  void beginView();
}
