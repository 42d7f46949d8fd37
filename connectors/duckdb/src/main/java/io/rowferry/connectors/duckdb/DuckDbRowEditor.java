package io.rowferry.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies a stream's changes. Each batch is appended to a temporary table and joined with its
 * table, because DuckDB scans a column as fast for many keys as for one.
 */
record DuckDbRowEditor(
    DuckDbDialect dialect, SqlConnection connection, DuckDbLoader loader, DuckDbUndoLog undoLog)
    implements RowEditor {
  @Override
  public void delete(TableName table, List<Column> key, RowBatch keys) {
    if (keys.rows() > 0) {
      new DuckDbCatalog(dialect, connection).makeRoomToDelete(table, keys.rows());
      List<Column> columns = loader.stage(table, key, keys);
      deleteWhere(
          table,
          "EXISTS (SELECT 1 FROM " + staged(columns) + " WHERE " + matching(columns, 0, "=") + ")");
    }
  }

  @Override
  public void put(TableName table, List<Column> columns, List<String> key, RowBatch rows) {
    dialect.beforeWrite();
    loader.load(table, columns, RowStream.of(rows));
    undoLog.cannotUndo();
  }

  /** Updates in one statement, unless a key is changed or repeated so that the order matters. */
  @Override
  public void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows) {
    if (rows.rows() > 1 && !isUnordered(columns, key, rows)) {
      RowBatch one = new RowBatch(rows.columns(), 1);
      for (int row = 0; row < rows.rows(); row++) {
        one.clear();
        one.addRow(rows, row);
        updateInOrder(table, columns, key, one);
      }
    } else {
      updateInOrder(table, columns, key, rows);
    }
  }

  @Override
  public List<String> columnNames(TableName table) {
    return Column.names(
        new DuckDbCatalog(dialect, connection)
            .describeResult("SELECT * FROM " + dialect.qualified(table)));
  }

  /** Numbers the equal rows on both sides, and deletes those whose numbers meet. */
  @Override
  public void deleteOneEach(TableName table, List<Column> given, RowBatch rows) {
    new DuckDbCatalog(dialect, connection).makeRoomToDelete(table, rows.rows());
    List<Column> columns = loader.stage(table, given, rows);
    if (Column.names(new DuckDbCatalog(dialect, connection).describe(table).columns()).stream()
        .anyMatch("rowid"::equalsIgnoreCase)) {
      throw StoreException.permanent(
          "A table without a key cannot be followed if it has a column named rowid.");
    }
    String fields =
        IntStream.range(0, columns.size())
            .mapToObj(i -> "s." + DuckDbLoader.field(i))
            .collect(joining(", "));
    String found =
        "SELECT t.rowid FROM %s t JOIN (SELECT %s, count(*) AS wanted, row_number() OVER () AS n FROM %s GROUP BY ALL) s ON %s"
                .formatted(
                    dialect.qualified(table),
                    fields,
                    staged(columns),
                    matching(columns, 0, "IS NOT DISTINCT FROM"))
            + " QUALIFY row_number() OVER (PARTITION BY s.n) <= s.wanted";
    if (connection.number("SELECT count(*) FROM (" + found + ")") < rows.rows()) {
      throw noSuchRow();
    }
    deleteWhere(table, "rowid IN (" + found + ")");
  }

  @Override
  public void fill(TableName table, Column column, RowBatch value) {
    List<Column> columns = loader.stage(table, List.of(column), value);
    connection.execute(
        "UPDATE "
            + dialect.qualified(table)
            + " t SET "
            + assignments(columns)
            + " FROM "
            + staged(columns));
    undoLog.cannotUndo();
  }

  private void deleteWhere(TableName table, String condition) {
    String name = dialect.qualified(table);
    String rows = " FROM " + name + " t WHERE " + condition;
    undoLog.edit(
        "DELETE" + rows,
        "SELECT t.*" + rows,
        saved -> {
          String columns =
              dialect.list(
                  new DuckDbCatalog(dialect, connection)
                      .describe(table).columns().stream()
                          .filter(column -> !column.generated())
                          .map(Column::name)
                          .toList());
          return "INSERT INTO %s (%s) SELECT %2$s FROM %s".formatted(name, columns, saved);
        });
  }

  private void updateInOrder(TableName table, List<Column> given, List<Column> key, RowBatch rows) {
    List<Column> columns =
        loader.stage(table, Stream.concat(given.stream(), key.stream()).toList(), rows);
    String sameKey = matching(columns, given.size(), "=");
    if (connection
        .queryFirstRow(
            "SELECT 1 FROM "
                + staged(columns)
                + " ANTI JOIN "
                + dialect.qualified(table)
                + " t ON "
                + sameKey)
        .isPresent()) {
      throw noSuchRow();
    }
    // To undo it, the same statement takes the old values and the new key.
    StringJoiner saved =
        new StringJoiner(
            ", ",
            "SELECT ",
            " FROM " + dialect.qualified(table) + " t, " + staged(columns) + " WHERE " + sameKey);
    for (int i = 0; i < columns.size(); i++) {
      int set = i < given.size() ? -1 : columns.indexOf(columns.get(i));
      saved.add(
          (set < 0 ? "t." + dialect.quote(columns.get(i).name()) : "s." + DuckDbLoader.field(set))
              + " AS "
              + DuckDbLoader.field(i));
    }
    String update =
        "UPDATE "
            + dialect.qualified(table)
            + " t SET "
            + assignments(columns.subList(0, given.size()))
            + " FROM ";
    undoLog.edit(
        update + staged(columns) + " WHERE " + sameKey,
        saved.toString(),
        old -> update + old + " s WHERE " + sameKey);
  }

  private static boolean isUnordered(List<Column> columns, List<Column> key, RowBatch rows) {
    Set<List<String>> seen = new HashSet<>();
    for (int row = 0; row < rows.rows(); row++) {
      List<String> cells = new ArrayList<>();
      for (int part = 0; part < key.size(); part++) {
        byte[] cell = rows.cell(row, columns.size() + part);
        int set = Column.names(columns).indexOf(key.get(part).name());
        if (cell == null || (set >= 0 && !Arrays.equals(cell, rows.cell(row, set)))) {
          return false;
        }
        cells.add(HexFormat.of().formatHex(cell));
      }
      if (!seen.add(cells)) {
        return false;
      }
    }
    return true;
  }

  private static String staged(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> DuckDbLoader.value(columns, i) + " AS " + DuckDbLoader.field(i))
        .collect(joining(", ", "(SELECT ", " FROM " + DuckDbLoader.ROWS + ") s"));
  }

  private String assignments(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> dialect.quote(columns.get(i).name()) + " = s." + DuckDbLoader.field(i))
        .collect(joining(", "));
  }

  /** Compares text as bytes too, because a collation may take two of the source's keys for one. */
  private String matching(List<Column> columns, int first, String operator) {
    return IntStream.range(first, columns.size())
        .mapToObj(
            i ->
                (String.valueOf(columns.get(i).definition()).startsWith("VARCHAR COLLATE ")
                        ? "encode(t.%s) %s encode(s.%s)"
                        : "t.%s %s s.%s")
                    .formatted(
                        dialect.quote(columns.get(i).name()), operator, DuckDbLoader.field(i)))
        .collect(joining(" AND "));
  }

  private static StoreException noSuchRow() {
    return StoreException.badRow("The table has no such row.", null);
  }
}
