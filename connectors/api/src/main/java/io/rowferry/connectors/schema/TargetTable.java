package io.rowferry.connectors.schema;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/** A table as the target creates it, without its indexes and constraints. */
public record TargetTable(
    TableName name, List<TargetColumn> columns, List<String> primaryKey, String comment) {
  /** Returns the table with this column in place of the one that has its name. */
  public TargetTable with(TargetColumn changed) {
    return new TargetTable(
        name,
        columns.stream()
            .map(column -> column.name().equals(changed.name()) ? changed : column)
            .toList(),
        primaryKey,
        comment);
  }
}
