package io.rowferry.connectors.oracle;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import oracle.sql.CharacterSet;

/**
 * Writes each batch as one array insert. A direct-path insert is avoided because it locks the whole
 * table, so chunks could not load in parallel.
 */
final class OracleLoader {
  private final SqlConnection connection;
  private final OracleCatalog catalog;
  private long sent;
  private long kept;

  OracleLoader(SqlConnection connection, OracleCatalog catalog) {
    this.connection = connection;
    this.catalog = catalog;
  }

  long sent() {
    return sent;
  }

  /** Returns the number of rows that the table stored. */
  long insert(TableName table, List<Column> given, RowStream rows) {
    Optional<CharacterSet> nonUnicodeCharset = catalog.nonUnicodeCharset();
    List<Column> columns =
        given.stream()
            .map(column -> withNativeType(column, nonUnicodeCharset.isPresent()))
            .toList();
    // Bind LOBs last, because a long string bound after a LOB fails with ORA-24816.
    int[] order =
        IntStream.range(0, columns.size())
            .boxed()
            .sorted(Comparator.comparing(i -> OracleTypes.isLob(columns.get(i))))
            .mapToInt(i -> i)
            .toArray();
    List<Column> ordered = IntStream.of(order).mapToObj(columns::get).toList();
    String sql =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                connection.dialect().qualified(table),
                connection.dialect().list(Column.names(ordered)),
                ordered.stream().map(OracleBinders::placeholder).collect(joining(", ")));
    return connection.call(
        jdbc -> {
          try (OracleBinders binders = new OracleBinders(jdbc, nonUnicodeCharset.orElse(null));
              PreparedStatement statement =
                  jdbc.prepareStatement(connection.recordBulkStatement(sql))) {
            List<OracleBinders.Binder> bound = ordered.stream().map(binders::of).toList();
            for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
              send(statement, bound, order, batch);
            }
          }
          return kept;
        });
  }

  private void send(
      PreparedStatement statement, List<OracleBinders.Binder> binders, int[] order, RowBatch batch)
      throws SQLException {
    for (int row = 0; row < batch.rows(); row++) {
      for (int i = 0; i < order.length; i++) {
        byte[] cell = batch.cell(row, order[i]);
        if (cell == null) {
          statement.setNull(i + 1, binders.get(i).nullType());
        } else {
          binders.get(i).setter().set(statement, i + 1, cell);
        }
      }
      statement.addBatch();
    }
    sent += batch.rows();
    for (int count : batch.rows() == 0 ? new int[0] : statement.executeBatch()) {
      kept += count == Statement.SUCCESS_NO_INFO ? 1 : count;
    }
  }

  /** Supplies a native type where there is none, as for the columns of the rejects table. */
  private static Column withNativeType(Column column, boolean national) {
    return column.nativeType().isEmpty()
        ? Column.of(
            column.name(),
            OracleTypes.widen(column.type(), 0, national),
            column.type(),
            column.nullable())
        : column;
  }
}
