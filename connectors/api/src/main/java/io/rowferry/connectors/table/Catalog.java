package io.rowferry.connectors.table;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a store knows about its tables. */
public interface Catalog {
  /**
   * Identifies the running database. Two sessions get the same value even through different URLs.
   */
  String identity();

  /** False if {@link #identity} is derived from the URL, so that one database may have several. */
  default boolean knowsItsIdentity() {
    return true;
  }

  /**
   * Whether this database has the run's ledger records. Used if {@link #knowsItsIdentity} is false.
   */
  default boolean showsLedgerOf(String runId) {
    return false;
  }

  /** Returns those of the primary's tables that this database follows as a replica or standby. */
  default List<TableName> replicatedFrom(Catalog primary, List<TableName> tables) {
    return List.of();
  }

  /** The schemas that are searched for an unqualified name. New tables go into the first. */
  List<String> searchPath();

  /** Lists every table and view, except those of the system. */
  List<Entry> entries();

  Table describe(TableName name);

  /**
   * In a store without fixed columns, describes the table with the columns that would be written
   * for the wanted ones. Empty in any other store.
   */
  default Optional<Table> describeFor(TableName name, List<Column> wanted) {
    return Optional.empty();
  }

  /** Empty unless the store has a user-defined type of this name. */
  default Optional<TypeStructure> typeStructure(String nativeType) {
    return Optional.empty();
  }

  /** Whether a dot is always part of a table's name, and never separates it from a schema. */
  default boolean hasDottedNames() {
    return false;
  }

  /**
   * The only table, if the URL itself names it, as a file's URL does. Any name then refers to it.
   */
  default Optional<TableName> soleTable() {
    return Optional.empty();
  }

  /** Adapts the name of a new table or column to the store's convention, such as upper case. */
  default String newName(String name) {
    return name;
  }

  default NameLimits nameLimits() {
    return NameLimits.NONE;
  }

  /** Whether two tables may have names that differ in letter case alone. */
  default boolean isCaseSensitive() {
    return true;
  }

  /**
   * A table or view in the list.
   *
   * @param parent the table that it inherits from or is a partition of
   * @param partition whether it is a partition, so that the parent has no rows of its own
   */
  record Entry(TableName name, boolean view, @Nullable TableName parent, boolean partition) {}
}
