package io.rowferry.connectors.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.ReferencingRows;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Inserts, updates and deletes individual rows with prepared statements. A subclass says how its
 * engine binds a value and how it deletes a single row.
 */
public abstract class SqlRowEditor implements RowEditor, ReferencingRows {
  private static final int KEYS_PER_STATEMENT = 500;

  protected final SqlConnection connection;
  protected final SqlDialect dialect;
  private final SinkSession sink;

  /** Sets a parameter to a cell, which may be NULL. */
  protected interface Binder {
    void bind(PreparedStatement statement, int parameter, RowBatch batch, int row, int column)
        throws SQLException;
  }

  protected SqlRowEditor(SqlConnection connection, SinkSession sink) {
    this.connection = connection;
    this.dialect = connection.dialect();
    this.sink = sink;
  }

  protected abstract List<Binder> binders(TableName table, List<Column> columns);

  /** Returns a statement that deletes just one of the rows that match the condition. */
  protected abstract String deleteOne(TableName table, String condition);

  /**
   * Returns an expression with one parameter, which evaluates to the value to store in the column.
   */
  protected String value(Column column) {
    return "?";
  }

  /**
   * Returns a condition that matches only the exact value, and not others that merely compare equal
   * to it. Every parameter of the condition is bound to that value.
   */
  protected String exactlyEqual(Column column) {
    return equal(column);
  }

  /** Whether the column may treat two keys as equal although they are distinct in the source. */
  protected boolean hasLooseEquality(Column column) {
    return false;
  }

  /**
   * Returns an expression with one parameter, which evaluates to the value to compare the column
   * with.
   */
  protected String comparand(Column column) {
    return value(column);
  }

  protected final String equal(Column column) {
    return dialect.quote(column.name()) + " = " + comparand(column);
  }

  /** Returns an UPDATE whose parameters are the new column values followed by the key values. */
  protected String updateStatement(TableName table, List<Column> columns, List<Column> key) {
    return "UPDATE " + dialect.qualified(table) + " SET " + assignments(columns) + where(key);
  }

  /** The same, for an update that must not make the server set any other column. */
  protected String updateOnlyStatement(TableName table, List<Column> columns, List<Column> key) {
    return updateStatement(table, columns, key);
  }

  protected final String assignments(List<Column> columns) {
    return columns.stream()
        .map(column -> dialect.quote(column.name()) + " = " + value(column))
        .collect(joining(", "));
  }

  protected final String where(List<Column> key) {
    return key.isEmpty()
        ? ""
        : key.stream().map(this::equal).collect(joining(" AND ", " WHERE ", ""));
  }

  @Override
  public void delete(TableName table, List<Column> key, RowBatch keys) {
    if (key.stream().anyMatch(this::hasLooseEquality)) {
      deleteExactMatches(table, key, keys, counts -> {});
    } else {
      deleteMatching(table, key, keys);
    }
  }

  @Override
  public void updateMatching(TableName table, List<Column> columns, RowBatch rows) {
    List<Column> cells = Stream.concat(columns.stream(), columns.stream()).toList();
    eachRow(updateOnlyStatement(table, columns, columns), binders(table, cells), rows);
  }

  @Override
  public RowBatch select(TableName table, List<Column> wanted, List<Column> by, RowBatch values) {
    List<Binder> binders = binders(table, by);
    List<byte[]> cells = new ArrayList<>();
    prepared(
        "SELECT "
            + dialect.list(Column.names(wanted))
            + " FROM "
            + dialect.qualified(table)
            + where(by),
        statement -> {
          for (int row = 0; row < values.rows(); row++) {
            for (int column = 0; column < by.size(); column++) {
              binders.get(column).bind(statement, column + 1, values, row, column);
            }
            readCells(statement, wanted, cells);
          }
          return new int[0];
        });
    return batch(wanted, cells);
  }

  @Override
  public RowBatch orphans(Reference key, int limit) {
    List<byte[]> cells = new ArrayList<>();
    prepared(
        orphansOf(key),
        statement -> {
          statement.setMaxRows(limit);
          readCells(statement, key.columns(), cells);
          return new int[0];
        });
    return batch(key.columns(), cells);
  }

  @Override
  public RowBatch orphans(Reference key, Column by, RowBatch values) {
    Binder binder = binders(key.table(), List.of(by)).get(0);
    List<byte[]> cells = new ArrayList<>();
    for (int from = 0; from < values.rows(); from += KEYS_PER_STATEMENT) {
      int first = from;
      int count = Math.min(KEYS_PER_STATEMENT, values.rows() - first);
      prepared(
          orphansOf(key)
              + " AND c.%s IN (%s)"
                  .formatted(
                      dialect.quote(by.name()),
                      String.join(", ", Collections.nCopies(count, comparand(by)))),
          statement -> {
            for (int i = 0; i < count; i++) {
              binder.bind(statement, i + 1, values, first + i, 0);
            }
            readCells(statement, key.columns(), cells);
            return new int[0];
          });
    }
    return batch(key.columns(), cells);
  }

  private String orphansOf(Reference key) {
    List<String> names = Column.names(key.columns());
    return "SELECT DISTINCT %s FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s)"
        .formatted(
            dialect.list(names),
            dialect.qualified(key.table()),
            names.stream()
                .map(name -> dialect.quote(name) + " IS NOT NULL")
                .collect(joining(" AND ")),
            dialect.qualified(key.parent()),
            dialect.matching("p", Column.names(key.parentColumns()), "c", names));
  }

  private static void readCells(
      PreparedStatement statement, List<Column> columns, List<byte[]> cells) throws SQLException {
    try (ResultSet found = statement.executeQuery()) {
      while (found.next()) {
        for (int column = 0; column < columns.size(); column++) {
          cells.add(cell(found, column + 1, columns.get(column)));
        }
      }
    }
  }

  private static RowBatch batch(List<Column> columns, List<byte[]> cells) {
    RowBatch batch = new RowBatch(columns.size(), cells.size() / columns.size());
    cells.forEach(batch::add);
    return batch;
  }

  private static byte @Nullable [] cell(ResultSet row, int place, Column column)
      throws SQLException {
    if (column.type().kind() == Kind.BINARY) {
      return row.getBytes(place);
    }
    String text = row.getString(place);
    return text == null ? null : text.getBytes(UTF_8);
  }

  @Override
  public void deleteMatching(TableName table, List<Column> key, RowBatch keys) {
    String delete = "DELETE FROM " + dialect.qualified(table);
    List<Binder> binders = binders(table, key);
    if (key.size() > 1) {
      eachRow(delete + where(key), binders, keys);
      return;
    }
    Column only = key.get(0);
    for (int from = 0; from < keys.rows(); from += KEYS_PER_STATEMENT) {
      int first = from;
      int count = Math.min(KEYS_PER_STATEMENT, keys.rows() - first);
      String values = String.join(", ", Collections.nCopies(count, comparand(only)));
      prepared(
          delete + " WHERE " + dialect.quote(only.name()) + " IN (" + values + ")",
          statement -> {
            for (int i = 0; i < count; i++) {
              binders.get(0).bind(statement, i + 1, keys, first + i, 0);
            }
            return new int[] {statement.executeUpdate()};
          });
    }
  }

  @Override
  public void put(TableName table, List<Column> columns, List<String> key, RowBatch rows) {
    sink.load(table, columns, RowStream.of(rows));
  }

  @Override
  public void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows) {
    List<Column> cells = Stream.concat(columns.stream(), key.stream()).toList();
    requireFound(eachRow(updateStatement(table, columns, key), binders(table, cells), rows));
  }

  @Override
  public List<String> columnNames(TableName table) {
    return connection.inspect(
        "SELECT * FROM " + dialect.qualified(table) + " WHERE 1 = 0",
        result -> {
          List<String> names = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            names.add(result.getMetaData().getColumnLabel(column));
          }
          return names;
        });
  }

  @Override
  public void deleteOneEach(TableName table, List<Column> columns, RowBatch rows) {
    deleteExactMatches(table, columns, rows, SqlRowEditor::requireFound);
  }

  private void deleteExactMatches(
      TableName table, List<Column> columns, RowBatch rows, Consumer<int[]> counts) {
    List<Binder> binders = binders(table, columns);
    Map<BitSet, List<Integer>> byNulls = new LinkedHashMap<>();
    for (int row = 0; row < rows.rows(); row++) {
      BitSet nulls = new BitSet();
      for (int column = 0; column < columns.size(); column++) {
        nulls.set(column, rows.isNull(row, column));
      }
      byNulls.computeIfAbsent(nulls, absent -> new ArrayList<>()).add(row);
    }
    byNulls.forEach(
        (nulls, rowNumbers) -> {
          StringJoiner condition = new StringJoiner(" AND ");
          List<Integer> parameters = new ArrayList<>();
          for (int column = 0; column < columns.size(); column++) {
            String name = dialect.quote(columns.get(column).name());
            String part = nulls.get(column) ? name + " IS NULL" : exactlyEqual(columns.get(column));
            condition.add(part);
            int marks = (int) part.replace(name, "").chars().filter(sign -> sign == '?').count();
            parameters.addAll(Collections.nCopies(marks, column));
          }
          counts.accept(
              prepared(
                  deleteOne(table, condition.toString()),
                  statement -> {
                    for (int row : rowNumbers) {
                      for (int i = 0; i < parameters.size(); i++) {
                        binders
                            .get(parameters.get(i))
                            .bind(statement, i + 1, rows, row, parameters.get(i));
                      }
                      statement.addBatch();
                    }
                    return statement.executeBatch();
                  }));
        });
  }

  @Override
  public void fill(TableName table, Column column, RowBatch value) {
    eachRow(
        updateOnlyStatement(table, List.of(column), List.of()),
        binders(table, List.of(column)),
        value);
  }

  private static void requireFound(int[] counts) {
    if (IntStream.of(counts).anyMatch(count -> count == 0)) {
      throw StoreException.badRow("The table has no such row.", null);
    }
  }

  private int[] eachRow(String sql, List<Binder> binders, RowBatch rows) {
    return prepared(
        sql,
        statement -> {
          for (int row = 0; row < rows.rows(); row++) {
            for (int column = 0; column < binders.size(); column++) {
              binders.get(column).bind(statement, column + 1, rows, row, column);
            }
            statement.addBatch();
          }
          return statement.executeBatch();
        });
  }

  private interface Execution {
    int[] of(PreparedStatement statement) throws SQLException;
  }

  private int[] prepared(String sql, Execution execution) {
    return connection.call(
        jdbc -> {
          try (PreparedStatement statement = jdbc.prepareStatement(sql)) {
            return execution.of(statement);
          } catch (BatchUpdateException e) {
            // The batch exception's message repeats the statement with its values, so use the
            // underlying error.
            throw requireNonNullElse(e.getNextException(), e);
          }
        });
  }
}
