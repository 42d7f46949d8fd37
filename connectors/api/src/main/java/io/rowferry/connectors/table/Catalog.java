package io.rowferry.connectors.table;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a store knows about its tables. */
public interface Catalog {
  /** Equal for two sessions on the same running database, under whatever URLs. */
  String identity();

  /** False where {@link #identity} rests on the URL, so that one database may have several. */
  default boolean knowsItsIdentity() {
    return true;
  }

  /** Where it does not know its identity: whether it shows a ledger with this run's records. */
  default boolean showsLedgerOf(String runId) {
    return false;
  }

  /** Those of another database's tables that this one follows as its replica or standby. */
  default List<TableName> replicatedFrom(Catalog primary, List<TableName> tables) {
    return List.of();
  }

  /** Where a name without a schema is looked for. The first is where it is created. */
  List<String> searchPath();

  /** Every table and view, but not the system's own. */
  List<Entry> entries();

  Table describe(TableName name);

  /**
   * Where tables have no fixed columns: the table as the sink of these, with the columns that would
   * be written for them. Empty in any other store.
   */
  default Optional<Table> describeFor(TableName name, List<Column> wanted) {
    return Optional.empty();
  }

  /** Empty in a store that has none. */
  default Optional<Sequences> sequences() {
    return Optional.empty();
  }

  /** Empty unless the store has a user-defined type of this name. */
  default Optional<TypeStructure> typeStructure(String nativeType) {
    return Optional.empty();
  }

  /** Whether a dot is always part of a table's own name, and never follows a schema's. */
  default boolean hasDottedNames() {
    return false;
  }

  /** The one table of a store whose URL already names it, as a file's does. Any name means it. */
  default Optional<TableName> soleTable() {
    return Optional.empty();
  }

  /** How the store's users would spell the name of something new that a job calls this. */
  default String newName(String name) {
    return name;
  }

  /** Whether two tables may have names that differ in letter case alone. */
  default boolean isCaseSensitive() {
    return true;
  }

  /**
   * A line of the list of tables.
   *
   * @param parent the table whose reads include this one's rows
   * @param partition whether the parent has no rows of its own
   */
  record Entry(TableName name, boolean view, @Nullable TableName parent, boolean partition) {}
}
