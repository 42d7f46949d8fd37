package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.ValueType;
import java.sql.DataTruncation;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;

/** Runs one statement for each row, in JDBC batches. */
record JdbcWriter(SqlConnection connection, JdbcTypes types) {
  /** The number of rows sent, and the number that the database reports as written. */
  record Counts(long sent, long written) {}

  /** Runs the statement for each row. It must have one parameter for each of the given columns. */
  Counts write(String sql, TableName table, List<Column> columns, RowStream rows) {
    JdbcCells.Binder[] binders =
        columns.stream().map(JdbcCells::binder).toArray(JdbcCells.Binder[]::new);
    int[] codes = codes(table, columns);
    return connection.call(
        jdbc -> {
          long sent = 0;
          long written = 0;
          try (PreparedStatement statement =
              jdbc.prepareStatement(connection.recordBulkStatement(sql))) {
            for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
              for (int row = 0; row < batch.rows(); row++) {
                for (int column = 0; column < binders.length; column++) {
                  if (batch.isNull(row, column)) {
                    statement.setNull(column + 1, codes[column]);
                  } else {
                    binders[column].bind(statement, column + 1, batch, row, column);
                  }
                }
                statement.addBatch();
              }
              sent += batch.rows();
              written += batch.rows() == 0 ? 0 : execute(statement);
            }
          }
          return new Counts(sent, written);
        });
  }

  /**
   * Returns each column's JDBC type code, which some drivers require when binding NULL. Fails if
   * the database created a less precise type than was requested: values were checked against the
   * requested type, and would be rounded.
   */
  int[] codes(TableName table, List<Column> columns) {
    return connection.inspect(
        "SELECT "
            + connection.dialect().list(Column.names(columns))
            + " FROM "
            + connection.dialect().qualified(table)
            + " WHERE 1 = 0",
        result -> {
          int[] codes = new int[columns.size()];
          for (int i = 0; i < codes.length; i++) {
            Column found = types.column(result.getMetaData(), i + 1);
            if (isLessPrecise(found.type(), columns.get(i).type())) {
              throw StoreException.permanent(
                  "Column "
                      + found.name()
                      + " should be "
                      + columns.get(i).nativeType()
                      + ", but the sink has it as "
                      + result.getMetaData().getColumnTypeName(i + 1)
                      + " with other limits; create the table yourself.");
            }
            codes[i] = result.getMetaData().getColumnType(i + 1);
          }
          return codes;
        });
  }

  private static boolean isLessPrecise(ValueType found, ValueType expected) {
    return found.kind() != expected.kind()
        || switch (expected.kind()) {
          case DECIMAL ->
              found.precision() > 0
                  && (expected.precision() == 0 || found.scale() < expected.scale());
          case FLOAT, TIME, TIMESTAMP, INSTANT -> found.precision() < expected.precision();
          default -> false;
        };
  }

  private static long execute(PreparedStatement statement) throws SQLException {
    long written =
        IntStream.of(statement.executeBatch())
            .map(count -> count == Statement.SUCCESS_NO_INFO ? 1 : Math.max(count, 0))
            .sum();
    for (SQLWarning warning = statement.getWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      if (warning instanceof DataTruncation || "01004".equals(warning.getSQLState())) {
        throw StoreException.badRow("The sink truncated a value: " + warning.getMessage(), null);
      }
    }
    return written;
  }
}
