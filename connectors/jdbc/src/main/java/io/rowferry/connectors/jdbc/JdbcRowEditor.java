package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlRowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.stream.IntStream;

final class JdbcRowEditor extends SqlRowEditor {
  private final JdbcWriter writer;

  JdbcRowEditor(SqlConnection connection, SinkSession sink, JdbcTypes types) {
    super(connection, sink);
    writer = new JdbcWriter(connection, types);
  }

  @Override
  protected List<Binder> binders(TableName table, List<Column> columns) {
    int[] codes = writer.codes(table, columns);
    return IntStream.range(0, codes.length)
        .mapToObj(i -> orNull(JdbcCells.binder(columns.get(i)), codes[i]))
        .toList();
  }

  @Override
  protected String deleteOne(TableName table, String condition) {
    throw StoreException.permanent(
        "Standard SQL cannot delete just one of several identical rows. Give the source table a primary key.");
  }

  @Override
  public boolean takesKeylessTables() {
    return false;
  }

  private static Binder orNull(JdbcCells.Binder binder, int code) {
    return (statement, at, batch, row, cell) -> {
      if (batch.isNull(row, cell)) {
        statement.setNull(at, code);
      } else {
        binder.bind(statement, at, batch, row, cell);
      }
    };
  }
}
