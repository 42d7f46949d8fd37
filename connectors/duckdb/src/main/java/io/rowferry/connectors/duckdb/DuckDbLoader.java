package io.rowferry.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows through DuckDB's appender. An appender needs every column of its table, and knows
 * only some types. Other rows pass through a temporary table.
 */
final class DuckDbLoader {
  /** The temporary table. Its columns are named by {@link #field}. */
  static final String ROWS = "temp.main.rowferry_rows";

  private static final long BYTES_PER_INSERT = 8 << 20;

  private final DuckDbDialect dialect;
  private final SqlConnection connection;

  /** Whether rows are checked before they are written, so that a bad one undoes nothing else. */
  private boolean checking;

  DuckDbLoader(DuckDbDialect dialect, SqlConnection connection) {
    this.dialect = dialect;
    this.connection = connection;
  }

  static String field(int column) {
    return "c" + column;
  }

  /** Runs the work with rows checked in advance. */
  void checking(Runnable work) {
    boolean before = checking;
    checking = true;
    try {
      work.run();
    } finally {
      checking = before;
    }
  }

  long load(TableName name, List<Column> given, RowStream rows) {
    connection.call(
        jdbc -> {
          dialect.link().lock();
          return true;
        });
    Table table = new DuckDbCatalog(dialect, connection).describe(name);
    dialect.link().memory().allowColumns(connection, table.columns().size());
    List<Column> columns = actual(table, given);
    String insert =
        "INSERT INTO " + dialect.qualified(name) + " (" + dialect.list(Column.names(columns)) + ")";
    connection.recordBulkStatement(insert + " (through the appender)");
    if (!checking
        && columns.size() == table.columns().size()
        && columns.stream().allMatch(DuckDbCells::isDirect)) {
      int[] order = table.columns().stream().mapToInt(columns::indexOf).toArray();
      if (hasNoKeys(table)) {
        dialect.link().shareWhileAppending();
      } else {
        dialect.beforeWrite();
      }
      return append(table, columns, order, rows, Long.MAX_VALUE);
    }
    long total = 0;
    RowStream fused = fused(rows);
    for (long staged = stage(columns, fused, BYTES_PER_INSERT);
        staged > 0;
        staged = stage(columns, fused, BYTES_PER_INSERT)) {
      String select =
          IntStream.range(0, columns.size())
              .mapToObj(i -> value(columns, i) + " AS " + dialect.quote(columns.get(i).name()))
              .collect(joining(", ", "SELECT ", " FROM " + ROWS));
      if (checking) {
        new DuckDbRowChecks(dialect, connection, table).check(Column.names(columns), select);
      }
      connection.execute(insert + " " + select);
      total += staged;
    }
    return total;
  }

  /** Puts the batch into {@link #ROWS}, and returns the columns as the table has them. */
  List<Column> stage(TableName table, List<Column> given, RowBatch rows) {
    dialect.beforeWrite();
    List<Column> columns = actual(new DuckDbCatalog(dialect, connection).describe(table), given);
    stage(columns, RowStream.of(rows), Long.MAX_VALUE);
    return columns;
  }

  /** An expression over {@link #ROWS} that has the column's type. */
  static String value(List<Column> columns, int column) {
    return "CAST(" + field(column) + " AS " + columns.get(column).nativeType() + ")";
  }

  private long stage(List<Column> columns, RowStream rows, long maxBytes) {
    StringJoiner fields = new StringJoiner(", ", " (", ")");
    List<Integer> cast = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      String type = columns.get(i).nativeType();
      boolean direct = DuckDbCells.isDirect(columns.get(i));
      fields.add(field(i) + " " + (direct ? type : DuckDbTypes.TEXT));
      if (!direct) {
        cast.add(i);
      }
    }
    connection.execute("CREATE OR REPLACE TEMP TABLE rowferry_rows" + fields);
    long count =
        append(null, columns, IntStream.range(0, columns.size()).toArray(), rows, maxBytes);
    for (int i : cast) {
      Column column = columns.get(i);
      if (connection
          .queryFirstRow(
              "SELECT 1 FROM %s WHERE %s IS NOT NULL AND TRY_CAST(%2$s AS %s) IS NULL"
                  .formatted(ROWS, field(i), column.nativeType()))
          .isPresent()) {
        throw StoreException.badRow(
            "The value does not fit the type " + column.nativeType() + ".", column.name());
      }
    }
    return count;
  }

  /**
   * Appends to the table, or to {@link #ROWS} if it is null. {@code order} has the batch's column
   * for each of the table's columns.
   */
  private long append(
      @Nullable Table table, List<Column> columns, int[] order, RowStream rows, long maxBytes) {
    DuckDbCells[] writers = columns.stream().map(DuckDbCells::of).toArray(DuckDbCells[]::new);
    return connection.call(
        jdbc -> {
          long count = 0;
          long bytes = 0;
          try (DuckDBAppender appender = open(jdbc, table)) {
            for (RowBatch batch = rows.next();
                batch != null;
                batch = bytes < maxBytes ? rows.next() : null) {
              dialect.link().checkNotAborted();
              for (int row = 0; row < batch.rows(); row++) {
                appendRow(appender, writers, order, batch, row, columns);
              }
              count += batch.rows();
              bytes += batch.sizeInBytes() + (long) batch.rows() * order.length * Long.BYTES;
            }
            // Closing an appender ignores errors, so it must be flushed first.
            appender.flush();
          }
          return count;
        });
  }

  private static DuckDBAppender open(Connection jdbc, @Nullable Table table) throws SQLException {
    DuckDBConnection own = jdbc.unwrap(DuckDBConnection.class);
    if (table == null) {
      return own.createAppender("temp", "main", "rowferry_rows");
    }
    // The driver's shortcut for short texts leaves bytes of earlier rows behind them. Storage
    // ignores those bytes, but a constraint's comparison does not.
    return own.createAppender(jdbc.getCatalog(), table.name().schema(), table.name().name())
        .setWriteInlinedStrings(
            hasNoKeys(table)
                && table.nativeParts().clauses().stream()
                    .allMatch(clause -> clause.column() != null));
  }

  private static boolean hasNoKeys(Table table) {
    return table.primaryKey().isEmpty()
        && table.indexes().isEmpty()
        && table.foreignKeys().isEmpty();
  }

  private static void appendRow(
      DuckDBAppender appender,
      DuckDbCells[] writers,
      int[] order,
      RowBatch batch,
      int row,
      List<Column> columns)
      throws SQLException {
    appender.beginRow();
    for (int column : order) {
      if (batch.isNull(row, column)) {
        appender.appendNull();
        continue;
      }
      if (batch.isTyped(row, column)) {
        writers[column].typed().append(appender, batch.typed(row, column));
        continue;
      }
      int start = batch.start(row, column);
      try {
        writers[column]
            .text()
            .append(appender, batch.data(), start, start + batch.length(row, column));
      } catch (ArithmeticException e) {
        throw StoreException.badRow(
            "'" + batch.text(row, column) + "' " + e.getMessage() + ".",
            columns.get(column).name());
      }
    }
    appender.endRow();
  }

  private static List<Column> actual(Table table, List<Column> given) {
    return given.stream()
        .map(
            column ->
                table
                    .column(column.name())
                    .orElseThrow(
                        () ->
                            StoreException.permanent(
                                "Table " + table.name() + " has no column " + column.name() + ".")))
        .toList();
  }

  /** Keeps a stream from being asked again after its end. */
  private static RowStream fused(RowStream rows) {
    boolean[] ended = {false};
    return () -> {
      RowBatch batch = ended[0] ? null : rows.next();
      ended[0] = batch == null;
      return batch;
    };
  }
}
