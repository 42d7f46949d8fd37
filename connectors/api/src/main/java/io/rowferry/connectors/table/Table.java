package io.rowferry.connectors.table;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A table, a view, or the shape of a query's result. */
public record Table(
    TableName name,
    Storage storage,
    List<Column> columns,
    List<String> primaryKey,
    List<Index> indexes,
    List<ForeignKey> foreignKeys,
    NativeParts nativeParts) {

  /** How the rows are stored. */
  public enum Storage {
    ORDINARY,
    /** Emptied by a crash of the server. */
    UNLOGGED,
    /** Writes are not undone by a rollback. */
    NO_TRANSACTIONS,
    /** Computed, or stored elsewhere. */
    VIEW
  }

  public static Table of(TableName name, Storage storage, List<Column> columns) {
    return new Table(name, storage, columns, List.of(), List.of(), List.of(), NativeParts.NONE);
  }

  /**
   * Finds the column with this exact name, or else the only one that differs in letter case alone.
   */
  public Optional<Column> column(String wanted) {
    List<Column> alike =
        columns.stream().filter(column -> column.name().equalsIgnoreCase(wanted)).toList();
    return alike.size() == 1
        ? Optional.of(alike.get(0))
        : alike.stream().filter(column -> column.name().equals(wanted)).findFirst();
  }

  public Table withColumns(List<Column> wanted) {
    return new Table(name, storage, wanted, primaryKey, indexes, foreignKeys, nativeParts);
  }

  /** Returns the primary key, or else a unique key, preferably one without NULLs. May be empty. */
  public List<String> bestKey() {
    if (!primaryKey.isEmpty()) {
      return primaryKey;
    }
    return indexes.stream()
        .filter(index -> index.unique() && !index.columns().isEmpty())
        .map(Index::columns)
        .min(
            Comparator.comparing(
                key -> key.stream().anyMatch(part -> column(part).orElseThrow().nullable())))
        .orElse(List.of());
  }
}
