package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Creates staging tables, which collect rows where readers do not see them, and publishes their
 * rows.
 */
public interface Staging extends Capability {
  /**
   * Creates an empty table with these columns of {@code like}. It gets the check constraints that
   * use only these columns, so that a bad row is found, with its key, while its chunk is copied.
   * May commit.
   */
  void create(TableName staging, TableName like, List<String> columns);

  /** Copies the table's row validation rules to a staging table that will replace all its rows. */
  default void addValidation(TableName staging, TableName like) {}

  /** Adds the staged rows to the target's rows. */
  void append(TableName target, TableName staging, List<Column> columns);

  /**
   * Whether the staged rows may already be in the target although no transaction has committed. The
   * staging table must then be kept, because only publishing it again can tell.
   */
  default boolean mayBePublished(TableName staging) {
    return false;
  }

  /** Explains why staged rows cannot safely replace the table's rows, if they cannot. */
  default Optional<String> whyNotReplaceable(Table table) {
    return Optional.empty();
  }
}
