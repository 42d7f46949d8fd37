package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * Applies the single-row changes of a stream, inside the session's transaction. Each batch has the
 * given columns, in that order.
 */
public interface RowEditor extends Capability {
  /** Deletes the rows that have these keys. A key that matches no row is ignored. */
  void delete(TableName table, List<Column> key, RowBatch keys);

  /** Clears the rows that {@link #put} is about to write, so that they can swap unique values. */
  default void vacate(TableName table, List<Column> key, RowBatch keys) {
    delete(table, key, keys);
  }

  /** Writes rows whose keys are new or vacated. The key is empty for a table that has none. */
  void put(TableName table, List<Column> columns, List<String> key, RowBatch rows);

  /**
   * Updates some columns, one row after another. A missing row causes a bad-row error.
   *
   * @param rows the new values, followed by the row's current key
   */
  void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows);

  /**
   * Lists a table's columns cheaply, to detect changes. Empty if the store has no fixed columns.
   */
  default List<String> columnNames(TableName table) {
    return List.of();
  }

  /** Whether the store has {@link #deleteOneEach}, and transactions that prevent duplicate rows. */
  default boolean takesKeylessTables() {
    return true;
  }

  /** Deletes one identical row for each given row. A missing row causes a bad-row error. */
  void deleteOneEach(TableName table, List<Column> columns, RowBatch rows);

  /** Sets the column to the batch's single value in every row. */
  void fill(TableName table, Column column, RowBatch value);
}
