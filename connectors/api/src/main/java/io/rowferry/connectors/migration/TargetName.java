package io.rowferry.connectors.migration;

import io.rowferry.connectors.table.TableName;

/**
 * A name that an object takes in the target. A migration is refused if the name is in use there.
 *
 * @param schema the schema, or MySQL's database; empty for an object that belongs to none
 */
public record TargetName(Namespace namespace, String schema, String name) {
  /** A set of names within which no two objects may share one. */
  public enum Namespace {
    /** Tables, views and sequences. In PostgreSQL, also indexes and types. */
    RELATION,
    /** Functions, procedures and aggregates, whatever their arguments. */
    ROUTINE,
    /** Only where a trigger's name is unique in its schema, as in MySQL. */
    TRIGGER,
    EVENT,
    /** Any other object, such as a collation or a publication, by the name that DROP gives it. */
    OTHER
  }

  public static TargetName relation(TableName name) {
    return new TargetName(Namespace.RELATION, name.schema(), name.name());
  }

  @Override
  public String toString() {
    return new TableName(schema, name).toString();
  }
}
