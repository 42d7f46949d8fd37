package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlRowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.sql.Types;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** A cell is sent as text of no type, which the server reads as COPY would. */
final class PostgresRowEditor extends SqlRowEditor {
  PostgresRowEditor(SqlConnection link, SinkSession sink) {
    super(link, sink);
  }

  @Override
  protected List<Binder> binders(TableName table, List<Column> columns) {
    return columns.stream().map(PostgresRowEditor::binder).toList();
  }

  /** As text, too, where a type has no equality or 5.10 equals 5.1. Equality can use an index. */
  @Override
  protected String same(Column column) {
    String asText =
        "%s::text = CAST(? AS %s)::text"
            .formatted(dialect.quote(column.name()), column.nativeType());
    return switch (column.type().kind()) {
      case JSON, OTHER -> asText;
      case DECIMAL, FLOAT -> equal(column) + " AND " + asText;
      case TEXT ->
          column.type().labels().isEmpty()
              ? equal(column) + " AND " + asText + " COLLATE \"C\""
              : asText;
      case BOOLEAN, INTEGER, BINARY, BITS, DATE, TIME, TIMESTAMP, INSTANT, UUID -> equal(column);
    };
  }

  @Override
  protected String deleteOne(TableName table, String condition) {
    return "WITH one AS (SELECT tableoid AS part, ctid AS place FROM %1$s WHERE %2$s LIMIT 1) DELETE FROM %1$s WHERE ctid = (SELECT place FROM one) AND tableoid = (SELECT part FROM one)"
        .formatted(dialect.qualified(table), condition);
  }

  /** Only an INSERT can give a value to a column that is always an identity. */
  @Override
  protected String updateStatement(TableName table, List<Column> columns, List<Column> key) {
    String attributes =
        "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND ";
    String name = dialect.qualified(table);
    List<String> given = Column.names(columns);
    if (Collections.disjoint(given, link.texts(attributes + "attidentity = 'a'", name))) {
      return super.updateStatement(table, columns, key);
    }
    List<String> all = link.texts(attributes + "attgenerated = ''", name);
    return "WITH given AS (SELECT %s), gone AS (DELETE FROM %s%s RETURNING *) INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM given, gone"
        .formatted(
            columns.stream()
                .map(
                    column ->
                        "CAST(? AS " + column.nativeType() + ") AS " + dialect.quote(column.name()))
                .collect(joining(", ")),
            name,
            where(key),
            name,
            dialect.list(all),
            all.stream()
                .map(
                    column -> (given.contains(column) ? "given." : "gone.") + dialect.quote(column))
                .collect(joining(", ")));
  }

  private static Binder binder(Column column) {
    return column.type().kind() == Kind.BINARY
        ? (statement, at, batch, row, cell) -> statement.setBytes(at, batch.cell(row, cell))
        : (statement, at, batch, row, cell) ->
            statement.setObject(at, batch.text(row, cell), Types.OTHER);
  }
}
