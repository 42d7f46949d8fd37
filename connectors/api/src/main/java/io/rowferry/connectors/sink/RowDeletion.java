package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.Map;

/** Deletes rows by value, such as the rejected rows of a table that is started over. */
public interface RowDeletion extends Capability {
  /** Deletes the rows that have these texts in these columns, inside the transaction. */
  void deleteMatching(TableName table, Map<String, String> texts);
}
