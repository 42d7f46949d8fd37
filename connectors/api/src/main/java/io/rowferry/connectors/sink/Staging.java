package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** Tables that collect rows unseen, and the statements that publish them inside a transaction. */
public interface Staging {
  /**
   * Makes an empty table of these columns of {@code like}, with those of its checks that need no
   * other column: a row that breaks one is then found in its chunk, by its key. May commit.
   */
  void create(TableName staging, TableName like, List<String> columns);

  /**
   * Adds the table's rules for whole rows, to a staging table whose rows will replace all of its.
   */
  default void addValidation(TableName staging, TableName like) {}

  void insertAll(TableName target, TableName staging, List<String> columns);

  /** Puts the staged rows in place of all the target's, at once for its readers. */
  void replace(TableName target, TableName staging, List<String> columns);

  /**
   * Whether the staged rows may be in the target, though no transaction has committed. Only a
   * repeat of {@link #publish} can then tell, so the staging must be kept.
   */
  default boolean mayBePublished(TableName staging) {
    return false;
  }

  /** Why staged rows could not take the place of the table's, or would do harm in doing so. */
  default Optional<String> whyNotReplaceable(Table table) {
    return Optional.empty();
  }

  /** Inserts or replaces. A store that keeps no description of its staging overrides this. */
  default void publish(
      TableName target, TableName staging, List<Column> columns, boolean replacing) {
    if (replacing) {
      replace(target, staging, Column.names(columns));
    } else {
      insertAll(target, staging, Column.names(columns));
    }
  }

  /** Takes one chunk's rows out of the staging. Needed only in a store without {@link Merging}. */
  default void deleteChunk(TableName staging, int chunk) {
    throw new UnsupportedOperationException("This sink changes staged rows by their keys.");
  }
}
