package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is done to a table by key or by filter, from staged rows, inside a transaction. */
public interface Merging {
  /** Updates the rows whose key is staged, and inserts the other staged rows. */
  void merge(TableName target, TableName staging, List<String> columns, List<String> key);

  /** Deletes the rows within the filter whose key is not in {@code keys}, and counts them. */
  long deleteAbsent(TableName target, TableName keys, List<String> key, @Nullable String filter);

  /** Deletes the rows within the filter whose key is in {@code keys}, and counts them. */
  long deleteStaged(TableName target, TableName keys, List<String> key, @Nullable String filter);

  /** Deletes every row within the filter, and counts them. */
  long deleteWithin(TableName target, @Nullable String filter);

  /** How many of the target's rows have a key that is staged: those that a merge would update. */
  long countStaged(TableName target, TableName staging, List<String> key);

  /** The values of some key that is staged more than once, as the sink compares keys. */
  Optional<String> repeatedKey(TableName staging, List<String> key);

  /** Throws if the filter is not valid on the table. */
  void checkFilter(TableName target, String filter);
}
