package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Optional;

/**
 * Names the columns that give each row's object its key and its content. The key is text, and the
 * content is text or bytes.
 */
record RowObjects(String keyColumn, String contentColumn) implements DdlGenerator {
  static final String IS_OBJECT = "row.isObject";
  static final String KEY = "row.keyColumn";
  static final String CONTENT = "row.contentColumn";

  /**
   * The native type of a key column that is known to be unique, and so needs no duplicate check.
   */
  static final String UNIQUE = "unique key";

  static Optional<RowObjects> of(FileParameters parameters) {
    return parameters.flag(IS_OBJECT).orElse(false)
        ? Optional.of(new RowObjects(required(parameters, KEY), required(parameters, CONTENT)))
        : Optional.empty();
  }

  int key(List<Column> columns) {
    return columnIndex(columns, KEY, keyColumn);
  }

  int content(List<Column> columns) {
    return columnIndex(columns, CONTENT, contentColumn);
  }

  @Override
  public TableDdl create(Table wanted) {
    Column key = wanted.columns().get(key(wanted.columns()));
    Column content = wanted.columns().get(content(wanted.columns()));
    List<Column> columns =
        wanted.columns().stream()
            .map(
                column -> {
                  if (column.equals(key)) {
                    return Column.of(
                        column.name(),
                        wanted.primaryKey().equals(List.of(key.name())) ? UNIQUE : "key",
                        ValueType.of(Kind.TEXT),
                        false);
                  } else if (column.equals(content)) {
                    return Column.of(column.name(), "content", contentType(column.type()), false);
                  }
                  return Column.of(column.name(), "unused", JsonRows.typeFor(column.type()), true);
                })
            .toList();
    return new TableDdl(
        List.of(),
        columns,
        List.of(),
        List.of(
            "Each row overwrites its object, and no object is deleted. If a row has been deleted from the source, its object stays."));
  }

  @Override
  public TableDdl addColumns(Table wanted) {
    return create(wanted);
  }

  private static ValueType contentType(ValueType source) {
    return source.kind() == Kind.BINARY
        ? ValueType.of(Kind.BINARY)
        : ValueType.of(Kind.TEXT).with(Trait.NUL);
  }

  private static int columnIndex(List<Column> columns, String parameter, String name) {
    List<String> names = Column.names(columns);
    if (names.contains(name)) {
      return names.indexOf(name);
    }
    return names.stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .map(names::indexOf)
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "The parameter %s is '%s', and must be one of %s."
                        .formatted(parameter, name, String.join(", ", names))));
  }

  private static String required(FileParameters parameters, String name) {
    return parameters
        .text(name)
        .map(String::strip)
        .orElseThrow(
            () -> StoreException.permanent(IS_OBJECT + " needs the parameter " + name + "."));
  }
}
