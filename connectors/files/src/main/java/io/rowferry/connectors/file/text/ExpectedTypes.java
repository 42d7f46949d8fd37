package io.rowferry.connectors.file.text;

import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The columns at a job's other end, as types for a file's columns. */
public record ExpectedTypes(List<Column> columns) {
  /** The column that answers to the one of this name and place, among so many. */
  public Optional<Column> of(String name, int place, int count) {
    if (isByPlace()) {
      return count == columns.size() ? Optional.of(columns.get(place)) : Optional.empty();
    }
    return Table.of(new TableName("", ""), Table.Storage.ORDINARY, columns).column(name);
  }

  /** For a file that does not name its columns. Empty if they are not as many. */
  public Optional<List<String>> names(int count) {
    return Stream.of(columns, columns.stream().filter(column -> !column.generated()).toList())
        .filter(some -> !isByPlace() && !some.isEmpty() && (count == 0 || some.size() == count))
        .findFirst()
        .map(Column::names);
  }

  /** The columns that a file of text gets for these. */
  public static List<Column> design(List<Column> wanted) {
    return wanted.stream()
        .map(
            column -> {
              ValueType type = JsonRows.typeFor(column.type());
              return Column.of(
                  column.name(),
                  type.kind().name().toLowerCase(Locale.ROOT),
                  type,
                  column.nullable());
            })
        .toList();
  }

  private boolean isByPlace() {
    return !columns.isEmpty() && columns.get(0).name().isEmpty();
  }
}
