package io.rowferry.connectors.change;

import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a catalog shows of the statements that change a table's values without logging its rows.
 *
 * @param identity differs if the table was dropped and created again
 * @param storage differs once the rows have been rewritten
 * @param columns each column's identity by its name, which differs if it was added again
 * @param revisions by a column's name; differs once that column has been given a type again
 * @param labels the version of each enum label by its id, by the name of its type
 */
public record ValueVersions(
    String identity,
    String storage,
    Map<String, String> columns,
    Map<String, String> revisions,
    Map<String, Map<String, String>> labels) {

  /** The changes that may have given the rows other values since {@code before}. */
  public List<LogEvent.UnloggedChange> changesSince(ValueVersions before, TableName table) {
    List<LogEvent.UnloggedChange> changes = new ArrayList<>();
    if (!identity.equals(before.identity)) {
      return changes;
    }
    // VACUUM FULL rewrites the rows and redefines no column. A longer varchar does the opposite.
    boolean rewritten = !storage.equals(before.storage);
    new TreeMap<>(revisions)
        .forEach(
            (column, revision) -> {
              String old = before.columns.get(column);
              boolean replaced = old != null && !old.equals(columns.get(column));
              if (replaced || (rewritten && !revision.equals(before.revisions.get(column)))) {
                String how =
                    replaced
                        ? "was replaced by another of the same name"
                        : (old == null ? "was added" : "was redefined")
                            + " and the table was rewritten";
                changes.add(
                    new LogEvent.UnloggedChange(
                        table,
                        List.of(
                            "ALTER",
                            "TABLE",
                            table.name(),
                            old == null ? "ADD" : "ALTER",
                            "COLUMN",
                            column),
                        "The column %s of %s %s, so the rows may have other values."
                            .formatted(column, table, how)));
              }
            });
    Map<String, String> known = new HashMap<>();
    before.labels.values().forEach(known::putAll);
    labels.forEach(
        (type, versions) -> {
          if (versions.keySet().stream()
              .anyMatch(id -> known.containsKey(id) && !known.get(id).equals(versions.get(id)))) {
            String name = type.substring(type.lastIndexOf('.') + 1).replace("\"", "");
            changes.add(
                new LogEvent.UnloggedChange(
                    table,
                    List.of("ALTER", "TYPE", name, "RENAME", "VALUE"),
                    "A label of the type %s was renamed, which changes the rows of %s that have it."
                        .formatted(type, table)));
          }
        });
    return changes;
  }

  /** Keeps the names of the columns that are gone, to notice a later column of the same name. */
  public ValueVersions after(ValueVersions before) {
    Map<String, String> all =
        new HashMap<>(identity.equals(before.identity) ? before.columns : Map.of());
    all.putAll(columns);
    return new ValueVersions(identity, storage, all, revisions, labels);
  }
}
