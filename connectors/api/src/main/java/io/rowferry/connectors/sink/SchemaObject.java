package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.TableName;
import java.util.Locale;

/** An index, constraint, default or trigger, with the statements that create and drop it. */
public record SchemaObject(Type type, TableName table, String name, String create, String drop) {

  /** The kind of object. */
  public enum Type {
    PRIMARY_KEY,
    INDEX,
    CONSTRAINT,
    DEFAULT,
    TRIGGER,
    FOREIGN_KEY,
    /** A check from another engine. If the copied rows break it, it is left out. */
    TRANSLATED_CHECK
  }

  @Override
  public String toString() {
    return type.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + name + " of " + table;
  }
}
