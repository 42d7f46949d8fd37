package io.rowferry.connectors.sink;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * Changes single rows, as a stream of changes needs it, inside the session's transaction. A batch's
 * cells are those of the given columns, in their order.
 */
public interface RowEditor {
  /** Deletes the rows that have these keys. A key that no row has is no error. */
  void delete(TableName table, List<Column> key, RowBatch keys);

  /**
   * Makes way for rows that {@link #put} is about to write, so that they may swap unique values.
   */
  default void vacate(TableName table, List<Column> key, RowBatch keys) {
    delete(table, key, keys);
  }

  /** Writes rows whose keys are new or vacated. The key is empty for a table that has none. */
  void put(TableName table, List<Column> columns, List<String> key, RowBatch rows);

  /**
   * Sets some columns, one row after another. A row that is not there is a bad row.
   *
   * @param rows the new values, followed by the key that the row has so far
   */
  void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows);

  /**
   * A quick way to notice that a table's columns have changed. Empty where it has no fixed ones.
   */
  default List<String> columnNames(TableName table) {
    return List.of();
  }

  /** Whether the store has {@link #deleteOneEach}, and transactions to keep rows from doubling. */
  default boolean takesKeylessTables() {
    return true;
  }

  /**
   * Deletes, for each of these rows, one with the very same values. If none is, it is a bad row.
   */
  void deleteOneEach(TableName table, List<Column> columns, RowBatch rows);

  /** Gives the column of every row the batch's one value. */
  void fill(TableName table, Column column, RowBatch value);
}
