package io.rowferry.activities.ledger;

import io.rowferry.connectors.table.TableName;

/** A table's name in the ledger. */
record StoredName(String schema, String name) {
  static StoredName of(TableName table) {
    return new StoredName(table.schema(), table.name());
  }

  TableName restore() {
    return new TableName(schema, name);
  }
}
