package io.rowferry.connectors.mysql;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.migration.Privileges;
import io.rowferry.connectors.migration.SameEnginePlanner;
import io.rowferry.connectors.mysql.migration.MySqlPlanner;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.source.CollationKeys;
import io.rowferry.connectors.source.KeyLookups;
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
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

final class MySqlSource extends SqlSourceSession {

  /** Copies the server's own text into the batch, without converting it to a Java type. */
  private static final ResultRows.CellReader TEXT =
      (row, column, batch) -> batch.add(row.getBytes(column));

  MySqlSource(SqlConnection connection) {
    super(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(ExpressionReader.class, () -> new MySqlExpressions(connection).reader())
        .with(ViewReader.class, () -> new MySqlExpressions(connection))
        .with(SchemaReader.class, () -> new MySqlSchemaReader(connection))
        .with(Sequences.class, () -> new MySqlSequences(connection))
        .with(OpenTransactions.class, () -> new MySqlTransactions(connection))
        .with(ReadTransactions.class, () -> new MySqlReads(this, connection))
        .with(SameEnginePlanner.class, () -> new MySqlPlanner(connection, catalog()))
        .with(
            Privileges.class, () -> (names, kinds) -> new MySqlPrivileges(connection).toRead(names))
        .with(LogPositions.class, () -> new BinlogPositions(connection))
        .with(CollationKeys.class, () -> new MySqlCollationKeys(connection))
        .with(KeyLookups.class, () -> new MySqlKeyLookups(this))
        .with(ValueNormalizer.class, () -> new MariaDbValueNormalizer(connection));
  }

  @Override
  public Catalog catalog() {
    return new MySqlCatalog(connection);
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

  /** A full description may query the table under an alias, which LOCK TABLES does not allow. */
  @Override
  protected List<Table> columnTypes(List<TableName> tables) {
    return tables.stream().map(new MySqlCatalog(connection)::describeColumns).toList();
  }

  @Override
  protected String readExpression(Column column) {
    String name = dialect.quote(column.name());
    ValueType type = column.type();
    if (type.kind() == Kind.BITS) {
      return "lpad(bin(" + name + "), " + type.length() + ", '0')";
    }
    if (type.kind() == Kind.FLOAT && (type.precision() == 32 || type.scale() >= 0)) {
      // The server prints a FLOAT with only six digits.
      return MySqlDialect.of(connection).isMySql57()
          ? "(" + name + " * 1e0)"
          : "CAST(" + name + " AS DOUBLE)";
    }
    return type.has(Trait.YEAR) || column.nativeType().endsWith(" zerofill") ? name + " + 0" : name;
  }

  private String asBytes(Column column) {
    Kind kind = column.type().kind();
    return kind == Kind.BINARY
            || kind == Kind.TEXT
            || MySqlDialect.of(connection).driver().returnsAllTypesAsBytes()
        ? readExpression(column)
        : "CAST(" + readExpression(column) + " AS CHAR)";
  }

  @Override
  protected String explain(String query) {
    connection.execute(ServerFlavor.of(connection).explain() + query);
    return MySqlWarnings.explanation(connection);
  }

  @Override
  protected List<Column> describeResult(String query) {
    return connection.inspect(
        query,
        result -> {
          ResultSetMetaData metadata = result.getMetaData();
          List<Column> columns = new ArrayList<>();
          for (int i = 1; i <= metadata.getColumnCount(); i++) {
            // Omit the native type, because a result's lengths are only estimates. The sink then
            // chooses a type that is wide enough.
            columns.add(
                Column.neutral(
                    metadata.getColumnLabel(i), MySqlTypes.parse(resultType(metadata, i)), true));
          }
          return columns;
        });
  }

  private static String resultType(ResultSetMetaData metadata, int column) throws SQLException {
    String name =
        metadata.getColumnTypeName(column).toLowerCase(Locale.ROOT).replace("integer", "int");
    int precision = metadata.getPrecision(column);
    return switch (name) {
      case "decimal", "decimal unsigned" ->
          "decimal(" + precision + "," + metadata.getScale(column) + ")";
      case "bit", "varchar", "varbinary" -> name + "(" + precision + ")";
      case "char", "enum", "set" -> "varchar(" + precision + ")";
      case "binary" -> "varbinary(" + precision + ")";
      case "time", "datetime", "timestamp" -> name + "(6)";
      default -> name;
    };
  }
}
