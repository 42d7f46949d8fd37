package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * A capability of a sink session: it finds and changes the rows that a foreign key's action
 * reaches. Values are compared as the columns compare them, and any number of rows may match.
 */
public interface ReferencingRows extends Capability {
  /** The two ends of a foreign key. */
  record Reference(
      TableName table, List<Column> columns, TableName parent, List<Column> parentColumns) {}

  /** The wanted columns of the rows that match any row of {@code values}. */
  RowBatch select(TableName table, List<Column> wanted, List<Column> by, RowBatch values);

  /** Up to {@code limit} distinct values of the referring columns that find no parent. */
  RowBatch orphans(Reference key, int limit);

  /** All such values among the rows in which one of those columns has any of these values. */
  RowBatch orphans(Reference key, Column by, RowBatch values);

  void deleteMatching(TableName table, List<Column> by, RowBatch values);

  /** Each of the rows has new values for the columns, followed by the values to be replaced. */
  void updateMatching(TableName table, List<Column> columns, RowBatch rows);
}
