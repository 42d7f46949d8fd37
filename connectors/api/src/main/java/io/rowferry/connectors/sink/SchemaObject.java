package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.TableName;
import java.util.Locale;

/** Something that belongs to a table and can be dropped and made again. */
public record SchemaObject(Type type, TableName table, String name, String create, String drop) {

  /** What it is. */
  public enum Type {
    PRIMARY_KEY,
    INDEX,
    CONSTRAINT,
    DEFAULT,
    TRIGGER,
    FOREIGN_KEY
  }

  @Override
  public String toString() {
    return type.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + name + " of " + table;
  }
}
