package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** The indexes, triggers and foreign keys that stand in a load's way. */
public interface Constraints {
  /** Every foreign key in the database. */
  List<ForeignKey> foreignKeys();

  /** Whether this session's writes are checked against foreign keys, and set off their actions. */
  default boolean enforcesKeys() {
    return false;
  }

  /** Whether making a foreign key checks the rows that are there. */
  default boolean checksNewKeys() {
    return false;
  }

  /**
   * False where DDL takes effect at once, beside the session's transaction, and cannot touch a
   * table that the transaction has written. What is set aside then returns only after the commit.
   */
  default boolean changesInTransaction() {
    return true;
  }

  /** The key as something to set aside; empty where keys are not enforced. */
  default Optional<SchemaObject> obstacle(ForeignKey key) {
    return Optional.empty();
  }

  /**
   * The values of some row that has no parent.
   *
   * @param rows the key's own table, or a staging table with the key's columns
   */
  Optional<String> orphan(ForeignKey key, TableName rows);

  /**
   * Names a constraint between the table's own rows that this session's writes were not checked
   * against, and the values that break it.
   */
  default Optional<String> violation(TableName table) {
    return Optional.empty();
  }

  /** The non-unique indexes that can be dropped for a load. */
  List<SchemaObject> secondaryIndexes(Table table);

  /** The triggers that this session's writes would fire. */
  Triggers triggers(TableName table);

  /** Drops the object if it is there. */
  void drop(SchemaObject object);

  /** Makes the object if it is not there. */
  void create(SchemaObject object);

  /** Makes a foreign key that the present rows break, for new rows only. */
  default void createUnchecked(SchemaObject key) {
    create(key);
  }

  /**
   * A table's live triggers.
   *
   * @param removable those that can be dropped for the load, inside a transaction
   * @param firing the names of the others
   */
  record Triggers(List<SchemaObject> removable, List<String> firing) {}
}
