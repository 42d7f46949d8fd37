package io.rowferry.connectors.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Base class for sessions that read from a SQL database. */
public abstract class SqlSourceSession implements SourceSession {
  protected final SqlConnection connection;
  protected final SqlDialect dialect;

  protected SqlSourceSession(SqlConnection connection) {
    this.connection = connection;
    this.dialect = connection.dialect();
  }

  /** Exposes the connection for the queries that only a log reader needs. */
  public final SqlConnection connection() {
    return connection;
  }

  /** Returns the columns of a query's result. The query must return no rows. */
  protected abstract List<Column> describeResult(String query);

  /** Returns the select expression that lets the driver read the column without loss. */
  protected abstract String readExpression(Column column);

  /** Returns text that shows which tables the query reads and what it does, with views expanded. */
  protected abstract String explain(String query);

  /** Returns the select expression for {@link Column#BLANK}. */
  protected String blankExpression() {
    return "NULL";
  }

  protected String tableReference(Selection selection) {
    return dialect.qualified(selection.table());
  }

  /**
   * Converts a value from its text in a batch to a literal that can be compared with the column.
   */
  protected String literal(Column column, String value) {
    return value.matches("-?\\d+(\\.\\d+)?") ? value : dialect.literal(value);
  }

  /** Returns the expression by which a watermark column is compared. */
  protected String watermarkExpression(Column column) {
    return dialect.quote(column.name());
  }

  @Override
  public Table shape(Selection selection) {
    String projection = requireNonNullElse(selection.projection(), "*");
    String nothing = withoutRows(selection);
    if (selection.query() != null) {
      return Table.of(selection.table(), Table.Storage.VIEW, distinct(describeResult(nothing)));
    }
    Table table = catalog().describe(selection.table());
    if (selection.projection() == null) {
      connection.execute(nothing);
      return table;
    }
    return Projection.of(table, projection, distinct(describeResult(nothing)));
  }

  @Override
  public Map<Selection, List<Column>> currentColumns(List<Selection> selections) {
    Iterator<Table> tables =
        columnTypes(
                selections.stream()
                    .filter(one -> one.query() == null)
                    .map(Selection::table)
                    .toList())
            .iterator();
    Map<Selection, List<Column>> columns = new HashMap<>();
    for (Selection selection : selections) {
      String projection = selection.projection();
      Table now = selection.query() == null ? tables.next() : shape(selection);
      if (selection.query() == null && projection != null) {
        now = Projection.of(now, projection, describeResult(withoutRows(selection)));
      }
      columns.put(selection, now.columns());
    }
    return columns;
  }

  /** Describes the tables, in the same order. Only their columns' names and types are needed. */
  protected List<Table> columnTypes(List<TableName> tables) {
    return tables.stream().map(catalog()::describe).toList();
  }

  private String withoutRows(Selection selection) {
    return "SELECT "
        + requireNonNullElse(selection.projection(), "*")
        + "\nFROM "
        + rows(selection, "1 = 0");
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    String name = watermarkExpression(column);
    String below =
        ceiling == null ? ChunkPlan.EVERYTHING : name + " <= " + literal(column, ceiling);
    String query =
        "SELECT max("
            + name
            + ") AS "
            + dialect.quote(column.name())
            + " FROM "
            + rows(selection, below);
    RowStream rows =
        read(
            new Selection(selection.table(), false, query, null, null, null, List.of(column)),
            ChunkPlan.EVERYTHING,
            2);
    Optional<String> highest = Optional.empty();
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      highest = Optional.ofNullable(batch.text(0, 0));
    }
    return highest;
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    String query =
        "SELECT "
            + requireNonNullElse(selection.projection(), "*")
            + "\nFROM "
            + rows(selection, ChunkPlan.EVERYTHING);
    String explained = explain(query);
    // A table with the same name in another schema must not count as a match.
    String elsewhere =
        "[\\w\"`]+(?<!"
            + Pattern.quote(table.schema())
            + "[\"`]?)\\.[\"`]?"
            + Pattern.quote(table.name())
            + "(?!\\w)";
    boolean qualified = Pattern.compile(elsewhere).matcher(explained).find();
    String wanted = qualified && !table.schema().isEmpty() ? table.toString() : table.name();
    return SqlText.mentions(explained.replaceAll("[\"`]", ""), wanted.replaceAll("[\"`]", ""));
  }

  /**
   * Returns the FROM and WHERE text, without the word FROM, for the selection's rows in one chunk.
   * The selection's select list is not applied.
   */
  public final String rows(Selection selection, String chunk) {
    String query = selection.query();
    return rows(
        query == null ? tableReference(selection) : SqlText.enclosed(query) + " rowferry_query",
        selection,
        chunk);
  }

  /**
   * Like {@link #rows(Selection, String)}, but with the given reference to the selection's table.
   */
  public final String rows(String reference, Selection selection, String chunk) {
    StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    if (selection.filter() != null) {
      conditions.add(SqlText.enclosed(selection.filter()));
    }
    Selection.Since since = selection.since();
    if (since != null) {
      String name = watermarkExpression(since.column());
      String nulls =
          since.inclusive() && since.column().nullable() ? " OR " + name + " IS NULL" : "";
      conditions.add(
          "("
              + name
              + (since.inclusive() ? " >= " : " > ")
              + literal(since.column(), since.value())
              + nulls
              + ")");
    }
    if (!chunk.equals(ChunkPlan.EVERYTHING)) {
      conditions.add("(" + chunk + ")");
    }
    return reference + conditions;
  }

  /** Returns the query that reads a chunk. */
  protected final String select(
      Selection selection, String chunk, Function<Column, String> expression) {
    String columns =
        selection.columns().stream()
            .map(column -> column.name().isEmpty() ? blankExpression() : expression.apply(column))
            .collect(joining(", "));
    String rows = rows(selection, chunk);
    return connection.recordBulkStatement(
        selection.projection() == null
            ? "SELECT " + columns + " FROM " + rows
            : "SELECT "
                + columns
                + " FROM (SELECT "
                + selection.projection()
                + "\nFROM "
                + rows
                + ") rowferry_projection");
  }

  @Override
  public String bulkStatement() {
    return connection.bulkStatement();
  }

  @Override
  public void abort() {
    connection.abort();
  }

  @Override
  public void close() {
    connection.close();
  }

  private static List<Column> distinct(List<Column> columns) {
    Set<String> names = new HashSet<>();
    for (Column column : columns) {
      if (!names.add(column.name())) {
        throw StoreException.permanent(
            "Two selected columns are called "
                + column.name()
                + "; give one another name with AS.");
      }
    }
    return columns;
  }
}
