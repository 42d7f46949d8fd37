package io.rowferry.connectors.mysql;

import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.LogPositions;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.ValueNormalizer;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

final class MySqlSource extends SqlSourceSession {

  /** The server's own text: no Java type stands between it and the batch. */
  private static final ResultRows.CellReader TEXT =
      (row, column, batch) -> batch.add(row.getBytes(column));

  MySqlSource(SqlConnection connection) {
    super(connection);
  }

  @Override
  public Catalog catalog() {
    return new MySqlCatalog(connection);
  }

  @Override
  public OpenTransactions openTransactions() {
    return new MySqlTransactions(connection);
  }

  @Override
  public Optional<ReadTransactions> readTransactions() {
    return Optional.of(new MySqlReads(this, connection));
  }

  @Override
  public void markAsReaderOf(String runId) {
    connection.execute("DO get_lock(sha2(concat('reader ', ?, connection_id()), 224), 0)", runId);
  }

  @Override
  public Splitter splitter() {
    return new MySqlSplitter(this);
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new ResultRows(
        connection,
        select(selection, chunk, this::asBytes),
        MySqlDialect.of(connection).driver().streamingFetchSize(),
        Collections.nCopies(selection.columns().size(), TEXT),
        batchRows);
  }

  @Override
  protected String readExpression(Column column) {
    String name = dialect.quote(column.name());
    ValueType type = column.type();
    if (type.kind() == Kind.BITS) {
      return "lpad(bin(" + name + "), " + type.length() + ", '0')";
    }
    if (type.kind() == Kind.FLOAT && (type.precision() == 32 || type.scale() >= 0)) {
      // A FLOAT is printed with only six digits.
      return "CAST(" + name + " AS DOUBLE)";
    }
    return type.has(Trait.YEAR) || column.nativeType().endsWith(" zerofill") ? name + " + 0" : name;
  }

  private String asBytes(Column column) {
    Kind kind = column.type().kind();
    return kind == Kind.BINARY
            || kind == Kind.TEXT
            || MySqlDialect.of(connection).driver().givesAnyCellAsBytes()
        ? readExpression(column)
        : "CAST(" + readExpression(column) + " AS CHAR)";
  }

  @Override
  public Optional<ValueNormalizer> speller() {
    return Optional.of(new MariaDbValueNormalizer(connection));
  }

  @Override
  public Optional<LogPositions> logMarks() {
    return Optional.of(new BinlogPositions(connection));
  }

  @Override
  protected String explain(String query) {
    connection.execute(ServerFlavor.of(connection).explain() + query);
    return Diagnostics.explanation(connection);
  }

  @Override
  protected List<Column> describeResult(String query) {
    return connection.inspect(
        query,
        result -> {
          ResultSetMetaData shape = result.getMetaData();
          List<Column> columns = new ArrayList<>();
          for (int i = 1; i <= shape.getColumnCount(); i++) {
            // With no native type, a sink widens the neutral one: a result's lengths are only
            // estimates.
            columns.add(
                Column.neutral(
                    shape.getColumnLabel(i), MySqlTypes.parse(resultType(shape, i)), true));
          }
          return columns;
        });
  }

  private static String resultType(ResultSetMetaData shape, int column) throws SQLException {
    String name =
        shape.getColumnTypeName(column).toLowerCase(Locale.ROOT).replace("integer", "int");
    int precision = shape.getPrecision(column);
    return switch (name) {
      case "decimal", "decimal unsigned" ->
          "decimal(" + precision + "," + shape.getScale(column) + ")";
      case "bit", "varchar", "varbinary" -> name + "(" + precision + ")";
      case "char", "enum", "set" -> "varchar(" + precision + ")";
      case "binary" -> "varbinary(" + precision + ")";
      case "time", "datetime", "timestamp" -> name + "(6)";
      default -> name;
    };
  }
}
