package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.type.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.sqlite.core.CoreStatement;

final class SqliteSource extends SqlSourceSession {
  private final Optional<DateNumbers> dates;

  SqliteSource(SqlConnection connection, Optional<DateNumbers> dates) {
    super(connection);
    this.dates = dates;
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(SchemaReader.class, () -> new SqliteSchemaReader(connection))
        .with(ExpressionReader.class, () -> new SqliteExpressions(connection).reader())
        .with(ViewReader.class, () -> new SqliteExpressions(connection))
        .with(Sequences.class, () -> new SqliteSequences(connection))
        .with(OpenTransactions.class, () -> OpenTransactions.NONE)
        .with(ReadTransactions.class, () -> new SqliteReads(connection));
  }

  @Override
  public Catalog catalog() {
    return new SqliteCatalog(connection);
  }

  /**
   * A SQLite column can hold any value, so each one is checked anyway. Reading the catalog would
   * also lock the real file while the session reads its temporary copy.
   */
  @Override
  public Map<Selection, List<Column>> currentColumns(List<Selection> selections) {
    return Map.of();
  }

  @Override
  public Splitter splitter() {
    return new SqliteSplitter(this);
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new ResultRows(
        connection,
        select(selection, chunk, this::readExpression),
        0,
        selection.columns().stream().map(this::reader).toList(),
        batchRows);
  }

  /**
   * Casts a number to NUMERIC. Against a bare number, a TEXT column is compared as text, where 1000
   * sorts before 999.
   */
  @Override
  protected String literal(Column column, String value) {
    String literal = super.literal(column, value);
    return literal.equals(value) ? "CAST(" + literal + " AS NUMERIC)" : literal;
  }

  @Override
  protected String readExpression(Column column) {
    return dialect.quote(column.name());
  }

  @Override
  protected String watermarkExpression(Column column) {
    String name = super.watermarkExpression(column);
    return dates
        .filter(unit -> DateNumbers.appliesTo(column.type().kind()))
        .map(unit -> unit.asText(name))
        .orElse(name);
  }

  private ResultRows.CellReader reader(Column column) {
    ResultRows.CellReader plain = SqliteCells.reader(column);
    Kind kind = column.type().kind();
    if (dates.isEmpty() || column.verbatim() || !DateNumbers.appliesTo(kind)) {
      return plain;
    }
    return (row, index, batch) -> {
      if (row.getObject(index) instanceof Number number) {
        Optional<String> text = dates.get().format(number, kind);
        batch.addText(text.orElseGet(number::toString));
        if (text.isEmpty()) {
          batch.faultLastCell(
              "is outside the years 1 to 9999 in the unit that the parameter "
                  + DateNumbers.PARAMETER
                  + " gives");
        }
      } else {
        plain.read(row, index, batch);
      }
    };
  }

  /** Returns the query followed by the definition of each view that it uses, recursively. */
  @Override
  protected String explain(String query) {
    List<Map.Entry<String, String>> views =
        connection.query(
            "SELECT name, sql FROM sqlite_schema WHERE type = 'view'",
            row -> Map.entry(row.getString(1), row.getString(2)));
    StringBuilder text = new StringBuilder(query);
    boolean growing = true;
    while (growing) {
      List<Map.Entry<String, String>> named =
          views.stream().filter(view -> SqlText.mentions(text.toString(), view.getKey())).toList();
      named.forEach(view -> text.append('\n').append(view.getValue()));
      growing = views.removeAll(named);
    }
    return text.toString();
  }

  /**
   * Asks SQLite for the declared types directly. An expression has none, but the driver would
   * report NUMERIC or guess from the first row.
   */
  @Override
  protected List<Column> describeResult(String query) {
    return connection.inspect(
        query,
        result -> {
          CoreStatement statement = result.getStatement().unwrap(CoreStatement.class);
          List<Column> columns = new ArrayList<>();
          for (int i = 0; i < result.getMetaData().getColumnCount(); i++) {
            int column = i;
            Optional<String> declared =
                statement.pointer.<Optional<String>, SQLException>safeRun(
                    (database, handle) ->
                        Optional.ofNullable(database.column_decltype(handle, column)));
            columns.add(
                Column.of(
                    result.getMetaData().getColumnLabel(i + 1),
                    declared.orElse(" "),
                    SqliteTypes.parse(declared.orElse("")),
                    true));
          }
          return columns;
        });
  }
}
