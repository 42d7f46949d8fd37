package io.rowferry.connectors.source;

import io.rowferry.connectors.table.TableName;

/**
 * For a source that shares no snapshot: finds the place in its log that one session's view of a
 * table stands at. One session holds the table still while another begins its view.
 */
public interface LogPositions {
  /** Keeps every writer from the table until this session closes, and gives the log's position. */
  String hold(TableName table);

  /** Fixes what this session reads from now on. */
  void beginView();
}
