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
 * Writes each batch as one array insert. Not by the direct path, which locks the whole table and
 * would have the chunks take turns.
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

  /** Gives the number of rows that the table kept. */
  long insert(TableName table, List<Column> given, RowStream rows) {
    Optional<CharacterSet> narrowSet = catalog.narrowSet();
    List<Column> columns =
        given.stream().map(column -> typed(column, narrowSet.isPresent())).toList();
    // A long text that is bound after a LOB fails with ORA-24816.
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
          try (OracleBinders binders = new OracleBinders(jdbc, narrowSet.orElse(null));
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

  /** The rejects' columns come without their types. */
  private static Column typed(Column column, boolean national) {
    return column.nativeType().isEmpty()
        ? Column.of(
            column.name(),
            OracleTypes.widen(column.type(), 0, national),
            column.type(),
            column.nullable())
        : column;
  }
}
