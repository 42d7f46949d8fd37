package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** Operations on whole tables. No method touches a table other than those that it is given. */
public interface SinkTables extends Capability {
  boolean exists(TableName table);

  /** See {@link SinkSession#tableId}. */
  default Optional<String> id(TableName table) {
    return Optional.empty();
  }

  /**
   * Returns once no new table of this name could get the same id. That takes time in a store whose
   * ids are times of creation.
   */
  default void awaitUniqueId(TableName table) {}

  long count(TableName table);

  boolean isEmpty(TableName table);

  /** Whether any row may have a value in the column. */
  default boolean hasValues(TableName table, String column) {
    return !isEmpty(table);
  }

  /** Empties the tables in the fastest way, even if they refer to each other. May commit. */
  void truncate(List<TableName> tables);

  /** Empties the table inside the transaction. Readers see the old rows until the commit. */
  void deleteRows(TableName table);

  /** Drops the table if it exists. May commit. */
  void drop(TableName table);

  /** Refreshes the planner's statistics. May commit. */
  void analyze(TableName table);

  /** Moves the table's sequences past its highest keys, if the store does not do so itself. */
  default void advanceSequences(TableName table) {}

  /** Throws if the store can tell in advance that the account may not load the table. */
  default void checkWritable(TableName table) {}
}
