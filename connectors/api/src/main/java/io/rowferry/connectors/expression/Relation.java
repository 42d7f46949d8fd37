package io.rowferry.connectors.expression;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * A table or a view of the source, as far as expressions need to know it.
 *
 * @param keys the primary key, and each unique key whose columns are all NOT NULL
 */
public record Relation(TableName name, List<TypedColumn> columns, List<List<String>> keys) {
  public Relation(TableName name, List<TypedColumn> columns) {
    this(name, columns, List.of());
  }
}
