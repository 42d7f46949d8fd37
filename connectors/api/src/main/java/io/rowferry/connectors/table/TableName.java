package io.rowferry.connectors.table;

/** A table's exact name. The schema is empty in a store that has none. */
public record TableName(String schema, String name) {
  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
