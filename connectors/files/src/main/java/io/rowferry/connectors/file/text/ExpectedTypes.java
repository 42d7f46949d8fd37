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

/** The columns at the job's other end, which supply the types of a text file's columns. */
public record ExpectedTypes(List<Column> columns) {
  /** Finds the matching column by name, or by position if the columns have no names. */
  public Optional<Column> of(String name, int position, int count) {
    if (isPositional()) {
      return count == columns.size() ? Optional.of(columns.get(position)) : Optional.empty();
    }
    return Table.of(new TableName("", ""), Table.Storage.ORDINARY, columns).column(name);
  }

  /** Returns names for a file that has none. Empty if the number of columns differs. */
  public Optional<List<String>> names(int count) {
    return Stream.of(columns, columns.stream().filter(column -> !column.generated()).toList())
        .filter(some -> !isPositional() && !some.isEmpty() && (count == 0 || some.size() == count))
        .findFirst()
        .map(Column::names);
  }

  /** Returns the columns as they are stored in a text file. */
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

  private boolean isPositional() {
    return !columns.isEmpty() && columns.get(0).name().isEmpty();
  }
}
