package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.ChunkPlan;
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
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.sql.ResultSetMetaData;
import java.util.List;

final class JdbcSource extends SqlSourceSession {
  private final JdbcCatalog catalog;

  JdbcSource(SqlConnection connection, DatabaseInfo databaseInfo) {
    super(connection);
    catalog = new JdbcCatalog(connection, databaseInfo);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(Sequences.class, () -> new JdbcSequences(connection, catalog))
        .with(ReadTransactions.class, () -> new JdbcReads(connection));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  /**
   * Below SERIALIZABLE, a statement may see each row as it is at the moment that the scan reaches
   * it.
   */
  @Override
  public boolean readsAtOneInstant() {
    return !new JdbcReads(connection).areSupported();
  }

  @Override
  public Splitter splitter() {
    return new JdbcSplitter(this);
  }

  @Override
  public Table shape(Selection selection) {
    Table shape = super.shape(selection);
    return connection.inspect(
        "SELECT "
            + requireNonNullElse(selection.projection(), "*")
            + "\nFROM "
            + rows(selection, "1 = 0"),
        result -> {
          ResultSetMetaData metadata = result.getMetaData();
          for (int column = 1; column <= metadata.getColumnCount(); column++) {
            if (JdbcTypes.isOpaque(metadata, column)) {
              throw StoreException.permanent(
                  "Column "
                      + metadata.getColumnLabel(column)
                      + " has the type "
                      + metadata.getColumnTypeName(column)
                      + ", which JDBC cannot read as exact text. Use --source-columns to convert it or leave it out.");
            }
          }
          return shape;
        });
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new ResultRows(
        connection,
        select(selection, chunk, this::readExpression),
        batchRows,
        selection.columns().stream()
            .map(
                column ->
                    column.name().isEmpty()
                        ? (ResultRows.CellReader) (row, at, batch) -> batch.addNull()
                        : JdbcCells.reader(column))
            .toList(),
        batchRows);
  }

  /** Some databases do not accept an untyped NULL in a select list. */
  @Override
  protected String blankExpression() {
    return "0";
  }

  /** Assumes that a view may read any table, because its definition is not available. */
  @Override
  public boolean mayRead(Selection selection, TableName table) {
    String text =
        requireNonNullElse(selection.projection(), "")
            + "\n"
            + rows(selection, ChunkPlan.EVERYTHING);
    return SqlText.mentions(text, table.name())
        || catalog.entries().stream()
            .anyMatch(entry -> entry.view() && SqlText.mentions(text, entry.name().name()));
  }

  @Override
  protected String literal(Column column, String value) {
    return switch (column.type().kind()) {
      case INTEGER, DECIMAL, FLOAT -> super.literal(column, value);
      case DATE, TIME, TIMESTAMP ->
          "CAST(" + dialect.literal(value) + " AS " + column.nativeType() + ")";
      case INSTANT ->
          "CAST(" + dialect.literal(value + "+00:00") + " AS " + column.nativeType() + ")";
      default -> dialect.literal(value);
    };
  }

  @Override
  protected List<Column> describeResult(String query) {
    return catalog.columns(query);
  }

  @Override
  protected String readExpression(Column column) {
    return dialect.quote(column.name());
  }

  @Override
  protected String explain(String query) {
    return query;
  }
}
