package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.sql.ReferencedTables;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

final class SqlServerSource extends SqlSourceSession {
  /**
   * A placeholder for the definition of a view that the account may not see. Such a view is assumed
   * to read any table and to be nondeterministic.
   */
  static final String HIDDEN_DEFINITION = "rowferry_unseen_definition";

  SqlServerSource(SqlConnection connection) {
    super(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(SchemaReader.class, () -> new SqlServerSchemaReader(connection))
        .with(ExpressionReader.class, SqlServerRules::reader)
        .with(Sequences.class, () -> new SqlServerSequences(connection))
        .with(ReadTransactions.class, () -> new SqlServerReads(connection));
  }

  @Override
  public Catalog catalog() {
    return new SqlServerCatalog(connection);
  }

  @Override
  public Splitter splitter() {
    return new SqlServerSplitter(this);
  }

  @Override
  public Table shape(Selection selection) {
    Table shape = super.shape(selection);
    for (Column column : shape.columns()) {
      if (!SqlServerTypes.isReadable(column)) {
        throw StoreException.permanent(
            "Column "
                + column.name()
                + " ("
                + column.nativeType()
                + ") cannot be read exactly. Use --source-columns to cast it or leave it out.");
      }
    }
    return shape;
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new ResultRows(
        connection,
        select(selection, chunk, this::readExpression),
        0,
        selection.columns().stream().map(SqlServerCells::reader).toList(),
        batchRows);
  }

  /**
   * Without row versioning, a statement sees each row as it is at the moment that the scan reaches
   * it.
   */
  @Override
  public boolean readsAtOneInstant() {
    return connection
        .text(
            "SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND (snapshot_isolation_state = 1 OR is_read_committed_snapshot_on = 1)")
        .isPresent();
  }

  @Override
  public Optional<String> hiddenData(Selection selection) {
    return new SqlServerHiddenData(connection).find(selection, table -> mayRead(selection, table));
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    ReferencedTables named =
        referencedTables(
            requireNonNullElse(selection.projection(), "")
                + "\n"
                + rows(selection, ChunkPlan.EVERYTHING));
    return named.include(table) || named.text().contains(HIDDEN_DEFINITION);
  }

  @Override
  protected String readExpression(Column column) {
    return SqlServerCells.expression(column, dialect.quote(column.name()));
  }

  @Override
  protected String literal(Column column, String value) {
    return SqlServerLiterals.dateTime(column, value).orElseGet(() -> super.literal(column, value));
  }

  /** Searches the definitions of views, because a query plan needs the SHOWPLAN permission. */
  @Override
  protected String explain(String query) {
    return referencedTables(query).text();
  }

  @Override
  protected List<Column> describeResult(String query) {
    return connection.inspect(
        query,
        result -> {
          ResultSetMetaData shape = result.getMetaData();
          List<Column> columns = new ArrayList<>();
          for (int i = 1; i <= shape.getColumnCount(); i++) {
            if (shape.getColumnLabel(i).isEmpty()) {
              throw StoreException.permanent(
                  "Selected column " + i + " has no name; give it one with AS.");
            }
            String type = resultType(shape, i);
            ValueType values = SqlServerTypes.parse(type);
            // Omit a text column's native type. It would be incomplete without the collation, which
            // a result does not report.
            columns.add(
                Column.of(
                    shape.getColumnLabel(i), values.kind() == Kind.TEXT ? "" : type, values, true));
          }
          return columns;
        });
  }

  private static String resultType(ResultSetMetaData shape, int column) throws SQLException {
    String name = shape.getColumnTypeName(column);
    int precision = shape.getPrecision(column);
    return switch (name) {
      case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary" ->
          name
              + "("
              + (precision > SqlServerTypes.MAX_BYTES ? "max" : Math.max(1, precision))
              + ")";
      case "decimal", "numeric" -> name + "(" + precision + "," + shape.getScale(column) + ")";
      case "time", "datetime2", "datetimeoffset" -> name + "(" + shape.getScale(column) + ")";
      case "timestamp" -> "binary(8)";
      case "udt" -> "varbinary(max)";
      default -> name;
    };
  }

  private ReferencedTables referencedTables(String query) {
    return new ReferencedTables(
        query,
        catalog().searchPath(),
        connection.query(
            "SELECT SCHEMA_NAME(schema_id), name FROM sys.objects WHERE type IN ('V', 'SN', 'IF', 'TF', 'FN')",
            row -> new TableName(row.getString(1), row.getString(2))),
        name ->
            connection
                .text("SELECT OBJECT_DEFINITION(OBJECT_ID(?))", dialect.qualified(name))
                .or(
                    () ->
                        connection.text(
                            "SELECT base_object_name FROM sys.synonyms WHERE object_id = OBJECT_ID(?)",
                            dialect.qualified(name)))
                .orElse(HIDDEN_DEFINITION));
  }
}
