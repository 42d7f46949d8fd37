package io.rowferry.activities.conversion;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the column that each foreign key column refers to. */
final class ColumnReferences {
  private final Map<TableName, SchemaTable> tables = new HashMap<>();
  private final Map<String, List<SchemaTable>> byFoldedName;
  private final Map<ColumnId, ColumnId> parents = new HashMap<>();
  private final Set<ColumnId> referenced = new HashSet<>();

  /** A column of the source. */
  record ColumnId(TableName table, String name) {}

  ColumnReferences(List<SchemaTable> all) {
    all.forEach(table -> tables.put(table.name(), table));
    byFoldedName =
        all.stream().collect(groupingBy(table -> table.name().toString().toLowerCase(Locale.ROOT)));
    all.stream()
        .flatMap(table -> table.foreignKeys().stream())
        .flatMap(foreign -> resolve(foreign.key()).stream())
        .forEach(
            key -> {
              for (int index = 0; index < key.columns().size(); index++) {
                ColumnId parent = new ColumnId(key.parent(), key.parentColumns().get(index));
                parents.putIfAbsent(new ColumnId(key.table(), key.columns().get(index)), parent);
                referenced.add(parent);
              }
            });
  }

  SchemaTable table(TableName name) {
    return requireNonNull(tables.get(name));
  }

  SchemaColumn column(ColumnId id) {
    return table(id.table()).column(id.name()).orElseThrow();
  }

  boolean isReferenced(ColumnId column) {
    return referenced.contains(column);
  }

  /** Follows the foreign keys to their end. All columns of a cycle get the same result. */
  ColumnId root(ColumnId column) {
    List<ColumnId> path = new ArrayList<>();
    for (ColumnId next = column; next != null; next = parents.get(next)) {
      if (path.contains(next)) {
        return path.subList(path.indexOf(next), path.size()).stream()
            .min(Comparator.comparing(ColumnId::toString))
            .orElseThrow();
      }
      path.add(next);
    }
    return path.get(path.size() - 1);
  }

  /**
   * Returns the key with its parent's exact names, which some catalogs keep in the letter case that
   * was typed. Empty if the schema has no such table or columns.
   */
  Optional<ForeignKey> resolve(ForeignKey key) {
    return Optional.ofNullable(tables.get(key.parent()))
        .or(
            () ->
                byFoldedName
                    .getOrDefault(key.parent().toString().toLowerCase(Locale.ROOT), List.of())
                    .stream()
                    .findFirst())
        .map(
            parent ->
                new ForeignKey(
                    key.name(),
                    key.table(),
                    key.columns(),
                    parent.name(),
                    key.parentColumns().stream()
                        .flatMap(
                            name ->
                                parent
                                    .column(name)
                                    .or(
                                        () ->
                                            parent.columns().stream()
                                                .filter(
                                                    column -> column.name().equalsIgnoreCase(name))
                                                .findFirst())
                                    .stream())
                        .map(SchemaColumn::name)
                        .toList(),
                    key.actions(),
                    ""))
        .filter(resolved -> resolved.parentColumns().size() == resolved.columns().size());
  }
}
