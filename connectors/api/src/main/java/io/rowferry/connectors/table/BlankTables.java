package io.rowferry.connectors.table;

import io.rowferry.connectors.Capability;

/** For a store in which a table can exist with neither rows nor columns, as an empty file does. */
public interface BlankTables extends Capability {
  /**
   * A failed export also leaves a blank table, so this does not prove that the data has no rows.
   */
  boolean isBlank(TableName name);
}
