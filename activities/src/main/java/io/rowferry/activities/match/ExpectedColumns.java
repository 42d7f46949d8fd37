package io.rowferry.activities.match;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Maps a sink table's columns back to source names, for a source that takes its types from the
 * sink.
 */
final class ExpectedColumns {
  private ExpectedColumns() {}

  static List<Column> of(TableJob table, List<Column> sinkColumns) {
    if (sinkColumns.contains(Column.REST)) {
      // These types come from a sample, which may be of rows that this job wrote with other types.
      return List.of();
    }
    Table sink = Table.of(table.sink(), Table.Storage.ORDINARY, sinkColumns);
    if (!table.sinkColumns().isEmpty()) {
      List<Column> placed =
          table.sinkColumns().stream()
              .flatMap(
                  name -> sink.column(name.strip().replaceAll("^[\"`](.+)[\"`]$", "$1")).stream())
              .map(column -> column.named(""))
              .toList();
      return placed.size() == table.sinkColumns().size() && table.transforms().isEmpty()
          ? placed
          : List.of();
    }
    List<Column> columns = new ArrayList<>(sinkColumns);
    for (int i = table.transforms().size() - 1; i >= 0; i--) {
      undo(table.transforms().get(i), table.selection().table(), columns);
    }
    return columns;
  }

  /**
   * Reverses a transform. A transformed column is read as text: its sink type says nothing about
   * the source, and a parse error must not show a value that was to be masked.
   */
  private static void undo(Transform transform, TableName table, List<Column> columns) {
    String name = ColumnPlan.withoutTable(transform.column(), table);
    Predicate<Column> named = column -> column.name().equalsIgnoreCase(name);
    if (transform.operation() == Transform.Operation.RENAME) {
      String newName = transform.argument().strip();
      columns.removeIf(named.and(column -> !newName.equalsIgnoreCase(name)));
      columns.replaceAll(
          column -> column.name().equalsIgnoreCase(newName) ? column.named(name) : column);
    } else {
      // Keep its position, because a source without column names is matched by position.
      ValueType text = ValueType.of(Kind.TEXT);
      columns.replaceAll(
          column -> named.test(column) ? Column.neutral(column.name(), text, true) : column);
      if (columns.stream().noneMatch(named)) {
        columns.add(Column.neutral(name, text, true));
      }
    }
  }
}
