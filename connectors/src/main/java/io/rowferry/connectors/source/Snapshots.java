package io.rowferry.connectors.source;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Lets many sessions read as of one instant. Each call must be its session's first. */
public interface Snapshots {
  /**
   * Opens a snapshot that lives as long as this session, and keeps the tables from being rewritten.
   */
  String export(List<TableName> tables);

  /** Fails if the exported snapshot is lost. May be called at any time after the export. */
  void checkAlive();

  /** Reads from now on as of the snapshot. False if it is gone; the call may then be repeated. */
  boolean join(String snapshot);
}
