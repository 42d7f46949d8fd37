package io.rowferry.connectors.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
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

/** Edits by prepared statements. An engine says how it binds a cell and how it finds one row. */
public abstract class SqlRowEditor implements RowEditor {
  private static final int KEYS_AT_ONCE = 500;

  protected final SqlConnection link;
  protected final SqlDialect dialect;
  private final SinkSession sink;

  /** Sets a parameter to a cell, which may be NULL. */
  protected interface Binder {
    void bind(PreparedStatement statement, int parameter, RowBatch batch, int row, int column)
        throws SQLException;
  }

  protected SqlRowEditor(SqlConnection link, SinkSession sink) {
    this.link = link;
    this.dialect = link.dialect();
    this.sink = sink;
  }

  protected abstract List<Binder> binders(TableName table, List<Column> columns);

  /** A statement that deletes one of the rows for which the condition holds. */
  protected abstract String deleteOne(TableName table, String condition);

  /** An expression with one parameter, which gives a cell's value. */
  protected String value(Column column) {
    return "?";
  }

  /** A condition that holds for the very value of each of its parameters, and no equal one. */
  protected String same(Column column) {
    return equal(column);
  }

  /** Whether the column takes two keys for equal that a source may tell apart. */
  protected boolean isLoose(Column column) {
    return false;
  }

  /** A cell's value, to compare the column with. */
  protected String comparand(Column column) {
    return value(column);
  }

  protected final String equal(Column column) {
    return dialect.quote(column.name()) + " = " + comparand(column);
  }

  /** Its parameters are the columns' and then the key's. */
  protected String updateStatement(TableName table, List<Column> columns, List<Column> key) {
    return "UPDATE "
        + dialect.qualified(table)
        + " SET "
        + columns.stream()
            .map(column -> dialect.quote(column.name()) + " = " + value(column))
            .collect(joining(", "))
        + where(key);
  }

  protected final String where(List<Column> key) {
    return key.isEmpty()
        ? ""
        : key.stream().map(this::equal).collect(joining(" AND ", " WHERE ", ""));
  }

  @Override
  public void delete(TableName table, List<Column> key, RowBatch keys) {
    if (key.stream().anyMatch(this::isLoose)) {
      deleteSame(table, key, keys, counts -> {});
      return;
    }
    String delete = "DELETE FROM " + dialect.qualified(table);
    List<Binder> binders = binders(table, key);
    if (key.size() > 1) {
      eachRow(delete + where(key), binders, keys);
      return;
    }
    Column only = key.get(0);
    for (int from = 0; from < keys.rows(); from += KEYS_AT_ONCE) {
      int first = from;
      int count = Math.min(KEYS_AT_ONCE, keys.rows() - first);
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
    return link.inspect(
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
    deleteSame(table, columns, rows, SqlRowEditor::requireFound);
  }

  private void deleteSame(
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
        (nulls, alike) -> {
          StringJoiner condition = new StringJoiner(" AND ");
          List<Integer> parameters = new ArrayList<>();
          for (int column = 0; column < columns.size(); column++) {
            String name = dialect.quote(columns.get(column).name());
            String part = nulls.get(column) ? name + " IS NULL" : same(columns.get(column));
            condition.add(part);
            int marks = (int) part.replace(name, "").chars().filter(sign -> sign == '?').count();
            parameters.addAll(Collections.nCopies(marks, column));
          }
          counts.accept(
              prepared(
                  deleteOne(table, condition.toString()),
                  statement -> {
                    for (int row : alike) {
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
        updateStatement(table, List.of(column), List.of()), binders(table, List.of(column)), value);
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
    return link.call(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return execution.of(statement);
          } catch (BatchUpdateException e) {
            // The batch's own message repeats the statement, with its values.
            throw requireNonNullElse(e.getNextException(), e);
          }
        });
  }
}
