package io.rowferry.connectors.migration;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.Map;

/**
 * A table whose rows are copied, with its exact name at both ends.
 *
 * @param columns the target's columns by their source names, in order. It may be empty if each has
 *     the source's name and type.
 */
public record TableCopy(TableName source, TableName target, Map<String, Column> columns) {
  public TableCopy(TableName source, TableName target) {
    this(source, target, Map.of());
  }
}
