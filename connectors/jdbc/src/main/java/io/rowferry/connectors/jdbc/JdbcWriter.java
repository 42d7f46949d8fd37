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
  /** How many rows were sent, and how many the database says that it wrote. */
  record Counts(long sent, long written) {}

  /** The statement has a parameter for each of these columns of the table. */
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
   * Each column's code, which some drivers insist on with a NULL. Values were judged for the types
   * that were asked for, so a database that has made a coarser one must not get to round them.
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
            if (isCoarser(found.type(), columns.get(i).type())) {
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

  private static boolean isCoarser(ValueType found, ValueType meant) {
    return found.kind() != meant.kind()
        || switch (meant.kind()) {
          case DECIMAL ->
              found.precision() > 0 && (meant.precision() == 0 || found.scale() < meant.scale());
          case FLOAT, TIME, TIMESTAMP, INSTANT -> found.precision() < meant.precision();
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
        throw StoreException.badRow("The sink cut a value short: " + warning.getMessage(), null);
      }
    }
    return written;
  }
}
