package io.rowferry.activities.ledger;

import io.rowferry.connectors.table.TableName;

/** A table's name in the ledger. */
public record StoredName(String schema, String name) {
  public static StoredName of(TableName table) {
    return new StoredName(table.schema(), table.name());
  }

  public TableName restore() {
    return new TableName(schema, name);
  }
}
