package io.rowferry.connectors.expression;

import io.rowferry.connectors.table.TableName;

/** Writes names as a store's SQL needs them. */
public interface NameQuoter {
  String quote(String name);

  default String qualified(TableName table) {
    return (table.schema().isEmpty() ? "" : quote(table.schema()) + ".") + quote(table.name());
  }
}
