package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whole tables of a sink. No call touches a table that it is not given. */
public interface SinkTables {
  boolean exists(TableName table);

  /** As {@link SinkSession#tableId}. */
  default Optional<String> id(TableName table) {
    return Optional.empty();
  }

  long count(TableName table);

  boolean isEmpty(TableName table);

  /** Whether any row may have a value in the column. */
  default boolean hasValues(TableName table, String column) {
    return !isEmpty(table);
  }

  /** Empties the tables the quickest way. They may refer to each other. May commit. */
  void truncate(List<TableName> tables);

  /** Empties the table inside the transaction, unseen by readers until it commits. */
  void deleteRows(TableName table);

  /** Deletes the rows that have these texts in these columns, inside the transaction. */
  void deleteMatching(TableName table, Map<String, String> texts);

  /** Drops the table if it is there. May commit. */
  void drop(TableName table);

  /** Refreshes the planner's statistics. May commit. */
  void analyze(TableName table);

  /** Moves the table's sequences past its keys, where the store does not do so itself. */
  default void advanceSequences(TableName table) {}

  /** Throws if the account could not load the table, where the store can tell beforehand. */
  default void checkWritable(TableName table) {}
}
