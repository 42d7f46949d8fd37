package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlRowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.sql.Types;
import java.util.List;

final class SqliteRowEditor extends SqlRowEditor {
  SqliteRowEditor(SqlConnection connection, SinkSession sink) {
    super(connection, sink);
  }

  @Override
  protected List<Binder> binders(TableName table, List<Column> columns) {
    return columns.stream().map(SqliteCells::binder).map(SqliteRowEditor::orNull).toList();
  }

  @Override
  protected String exactlyEqual(Column column) {
    return equal(column) + " COLLATE BINARY";
  }

  @Override
  protected String deleteOne(TableName table, String condition) {
    return "DELETE FROM %1$s WHERE rowid = (SELECT rowid FROM %1$s WHERE %2$s LIMIT 1)"
        .formatted(dialect.qualified(table), condition);
  }

  @Override
  protected String updateStatement(TableName table, List<Column> columns, List<Column> key) {
    return super.updateStatement(table, columns, key).replaceFirst("UPDATE", "UPDATE OR ABORT");
  }

  private static Binder orNull(SqliteCells.Binder binder) {
    return (statement, at, batch, row, cell) -> {
      if (batch.isNull(row, cell)) {
        statement.setNull(at, Types.NULL);
      } else {
        binder.bind(statement, at, batch.data(), batch.start(row, cell), batch.length(row, cell));
      }
    };
  }
}
