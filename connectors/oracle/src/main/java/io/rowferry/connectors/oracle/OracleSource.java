package io.rowferry.connectors.oracle;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.sql.ReferencedTables;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SerializableReads;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.sql.ResultSetMetaData;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

final class OracleSource extends SqlSourceSession {
  /** The approximate limit on the row data that the driver buffers for one round trip. */
  private static final long FETCH_BYTES = 4 << 20;

  /** The driver prefetches the first 32,768 characters of each LOB with its row. */
  private static final long LOB_BYTES = 64 << 10;

  private static final int ANY_SCALE = -127;

  private static final String POLICIES =
      "SELECT object_owner, object_name FROM all_policies WHERE sel = 'YES' AND enable = 'YES' AND object_owner IN "
          + OracleCatalog.USERS
          + " AND USER <> 'SYS' AND NOT EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'EXEMPT ACCESS POLICY')";

  private static final String SUBJECT_TO_REDACTION =
      "SELECT 1 FROM v$option o WHERE o.parameter = 'Data Redaction' AND o.\"VALUE\" = 'TRUE' AND NOT EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'EXEMPT REDACTION POLICY')";

  private static final String REDACTED =
      "SELECT DISTINCT object_owner, object_name FROM redaction_columns";

  private final OracleTypes types;
  private final OracleSnapshots snapshots;

  OracleSource(SqlConnection connection, OracleTypes types) {
    super(connection);
    this.types = types;
    this.snapshots = new OracleSnapshots(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(SchemaReader.class, () -> new OracleSchemaReader(connection, catalog()))
        .with(ExpressionReader.class, OracleRules::reader)
        .with(
            Sequences.class,
            () -> new OracleSequences(connection, new OracleCatalog(connection, types)))
        .withOptional(
            Snapshots.class,
            () -> snapshots.areAllowed() ? Optional.of(snapshots) : Optional.empty())
        .with(ReadTransactions.class, () -> new SerializableReads(connection));
  }

  @Override
  public OracleCatalog catalog() {
    return new OracleCatalog(connection, types);
  }

  @Override
  public Splitter splitter() {
    return new OracleSplitter(this);
  }

  @Override
  public Table shape(Selection selection) {
    Table shape = super.shape(selection);
    for (Column column : shape.columns()) {
      if (!OracleTypes.isReadable(column)) {
        throw StoreException.permanent(
            "Column "
                + column.name()
                + " is of type "
                + column.nativeType()
                + ", which cannot be copied. Use --source-columns to convert it or leave it out.");
      }
    }
    return shape;
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    long width =
        selection.columns().stream()
            .mapToLong(
                column ->
                    OracleTypes.isLob(column) ? LOB_BYTES : Math.max(32, column.type().length()))
            .sum();
    RowStream rows =
        snapshots.reading(
            () ->
                new ResultRows(
                    connection,
                    select(selection, chunk, this::readExpression),
                    (int) Math.max(1, Math.min(batchRows, FETCH_BYTES / width)),
                    selection.columns().stream().map(OracleReaders::of).toList(),
                    batchRows));
    return () -> snapshots.reading(rows::next);
  }

  @Override
  public Optional<String> hiddenData(Selection selection) {
    return connection
        .query(POLICIES, row -> new TableName(row.getString(1), row.getString(2)))
        .stream()
        .filter(table -> mayRead(selection, table))
        .findFirst()
        .map(
            table ->
                "a row-level security policy applies to "
                    + table
                    + ". Grant the account EXEMPT ACCESS POLICY")
        .or(() -> redactedData(selection));
  }

  /** Oracle returns redacted values without any sign, so an account that cannot ask is refused. */
  private Optional<String> redactedData(Selection selection) {
    if (connection.text(SUBJECT_TO_REDACTION).isEmpty()) {
      return Optional.empty();
    }
    try {
      return connection
          .query(REDACTED, row -> new TableName(row.getString(1), row.getString(2)))
          .stream()
          .filter(table -> mayRead(selection, table))
          .findFirst()
          .map(
              table ->
                  "values of "
                      + table
                      + " are redacted. Grant the account EXEMPT REDACTION POLICY");
    } catch (StoreException e) {
      if (!OracleDialect.isAccessDenied(e)) {
        throw e;
      }
      return Optional.of(
          "the server can redact values, and the account cannot see whether it does. Grant the account SELECT ON SYS.REDACTION_COLUMNS");
    }
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return referencedTables(
            "SELECT "
                + requireNonNullElse(selection.projection(), "*")
                + "\nFROM "
                + rows(selection, ChunkPlan.EVERYTHING))
        .include(table);
  }

  @Override
  public void close() {
    snapshots.leave();
    super.close();
  }

  @Override
  protected String readExpression(Column column) {
    return OracleReaders.expression(column, dialect.quote(column.name()));
  }

  /**
   * Avoids EXPLAIN PLAN, which writes to a table and needs privileges on the tables behind a view.
   */
  @Override
  protected String explain(String query) {
    return referencedTables(query).text();
  }

  /** Uses a DATE literal for a DATE column where possible, so that its index can be used. */
  @Override
  protected String literal(Column column, String value) {
    Kind kind = column.type().kind();
    if (kind != Kind.TIMESTAMP && kind != Kind.INSTANT) {
      return super.literal(column, value);
    }
    String timestamp = value.contains(":") ? value : value + " 00:00:00";
    return column.nativeType().equals("DATE") && !timestamp.contains(".")
        ? "TO_DATE(" + dialect.literal(timestamp) + ", 'YYYY-MM-DD HH24:MI:SS')"
        : "TIMESTAMP " + dialect.literal(kind == Kind.INSTANT ? timestamp + " +00:00" : timestamp);
  }

  @Override
  protected List<Column> describeResult(String query) {
    return connection.inspect(
        query,
        result -> {
          ResultSetMetaData shape = result.getMetaData();
          List<Column> columns = new ArrayList<>();
          for (int i = 1; i <= shape.getColumnCount(); i++) {
            columns.add(
                types.column(
                    shape.getColumnLabel(i),
                    resultType(
                        shape.getColumnTypeName(i), shape.getPrecision(i), shape.getScale(i)),
                    true));
          }
          return columns;
        });
  }

  /**
   * The driver reports precision 0 for a computed NUMBER, and reports a FLOAT as a NUMBER with
   * {@code ANY_SCALE}.
   */
  static String resultType(String name, int precision, int scale) {
    return switch (name) {
      case "NUMBER", "FLOAT" ->
          precision <= 0 || scale == ANY_SCALE
              ? "NUMBER"
              : OracleTypes.format("NUMBER", "", precision, scale);
      case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITH LOCAL TIME ZONE" ->
          name.replace("TIMESTAMP", "TIMESTAMP(9)");
      case "INTERVALDS" -> "INTERVAL DAY(9) TO SECOND(9)";
      case "INTERVALYM" -> "INTERVAL YEAR(9) TO MONTH";
      case "SYS.XMLTYPE" -> "XMLTYPE";
      case "RAW" -> "RAW(" + (precision > 0 ? precision : 2000) + ")";
      default -> OracleTypes.format(name, (precision > 0 ? precision : 4000) + " CHAR", null, null);
    };
  }

  private ReferencedTables referencedTables(String query) {
    Map<TableName, String> synonyms = new HashMap<>();
    connection
        .query(
            "SELECT owner, synonym_name, table_owner, table_name FROM all_synonyms WHERE db_link IS NULL AND table_owner IN "
                + OracleCatalog.USERS,
            row ->
                Map.entry(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3) + "." + row.getString(4)))
        .forEach(synonym -> synonyms.put(synonym.getKey(), synonym.getValue()));
    List<TableName> views =
        connection.query(
            "SELECT owner, view_name FROM all_views WHERE owner IN " + OracleCatalog.USERS,
            row -> new TableName(row.getString(1), row.getString(2)));
    return new ReferencedTables(
        query,
        List.of(catalog().searchPath().get(0), "PUBLIC"),
        Stream.concat(views.stream(), synonyms.keySet().stream()).toList(),
        view ->
            Optional.ofNullable(synonyms.get(view))
                .or(
                    () ->
                        connection.text(
                            "SELECT text FROM all_views WHERE owner = ? AND view_name = ?",
                            view.schema(),
                            view.name()))
                .orElse(""));
  }
}
