package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.migration.Privileges;
import io.rowferry.connectors.migration.SameEnginePlanner;
import io.rowferry.connectors.postgres.migration.PostgresPlanner;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.KeyLookups;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.TypedReader;
import io.rowferry.connectors.source.ValueNormalizer;
import io.rowferry.connectors.source.WireReader;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgResultSet;

final class PostgresSource extends SqlSourceSession implements Snapshots {
  /**
   * Finds locked tables that changed since the snapshot. The pg_class row is read as of the
   * snapshot, while pg_relation_filenode and pg_identify_object see the current state.
   */
  private static final String REWRITTEN =
      """
      SELECT l.relation::regclass::text FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
      WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.relation >= 16384
        AND (c.relfilenode IS DISTINCT FROM pg_relation_filenode(l.relation)
          OR quote_ident(c.relname) <> (pg_identify_object('pg_class'::regclass, l.relation, 0)).name)
        AND (pg_identify_object('pg_class'::regclass, l.relation, 0)).type IN ('table', 'materialized view')
        AND pg_relation_filenode(l.relation) IS NOT NULL
      """;

  /**
   * For an account that may not read pg_locks. It cannot tell which tables the session has read, so
   * it looks at every table that the account could have read.
   */
  private static final String ANY_REWRITTEN =
      """
      SELECT c.relname FROM pg_class c
      WHERE c.oid >= 16384 AND c.relkind IN ('r', 'm') AND c.relpersistence <> 't'
        AND has_any_column_privilege(c.oid, 'SELECT') IS NOT FALSE
        AND (c.relfilenode IS DISTINCT FROM pg_relation_filenode(c.oid)
          OR quote_ident(c.relname) <> (pg_identify_object('pg_class'::regclass, c.oid, 0)).name)
      """;

  private static final int STATEMENTS_AT_ONCE = 50;

  private final PostgresCatalog catalog;
  private boolean joined;

  private record Field(String name, long oid, int modifier) {}

  PostgresSource(SqlConnection connection) {
    super(connection);
    catalog = new PostgresCatalog(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(SchemaReader.class, () -> new PostgresSchemaReader(connection))
        .with(ExpressionReader.class, () -> new PostgresExpressions(connection).reader())
        .with(ViewReader.class, () -> new PostgresExpressions(connection))
        .with(Sequences.class, () -> new PostgresSequences(connection))
        .with(
            OpenTransactions.class,
            () ->
                new PostgresTransactions(
                    connection,
                    selection -> explain("SELECT 1 FROM " + rows(selection, ChunkPlan.EVERYTHING))))
        .with(
            Privileges.class,
            () -> (names, kinds) -> new PostgresPrivileges(connection).toRead(names))
        .with(Snapshots.class, () -> this)
        .with(KeyLookups.class, () -> new PostgresKeyLookups(this))
        .with(SameEnginePlanner.class, () -> new PostgresPlanner(connection))
        .with(WireReader.class, () -> new PostgresWire(this))
        .with(TypedReader.class, () -> new PostgresTypedReader(this))
        .with(ValueNormalizer.class, () -> new PostgresValueNormalizer(connection));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public Splitter splitter() {
    return new PostgresSplitter(this);
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new CopyTextRows(
        copy(select(selection, chunk, this::readExpression), ""), selection.columns(), batchRows);
  }

  String selectWith(Selection selection, String chunk, Function<Column, String> expression) {
    return select(selection, chunk, expression);
  }

  String selectAsIs(Selection selection, String chunk) {
    return select(selection, chunk, column -> dialect.quote(column.name()));
  }

  @Override
  public String export(List<TableName> tables) {
    // Block TRUNCATE and table rewrites, after which an older snapshot would see an empty table.
    if (!tables.isEmpty() && !lock(tables)) {
      // A query takes the same lock, but takes the snapshot first.
      tables.forEach(
          table -> connection.execute("SELECT FROM " + dialect.qualified(table) + " LIMIT 0"));
      checkReadWhole();
    }
    return connection.text("SELECT pg_export_snapshot()").orElseThrow();
  }

  /** Returns false if the account may read only some columns, which is not enough for LOCK. */
  private boolean lock(List<TableName> tables) {
    try {
      connection.execute(
          "SAVEPOINT rowferry_lock; LOCK TABLE "
              + tables.stream().map(dialect::qualified).collect(joining(", "))
              + " IN ACCESS SHARE MODE; RELEASE rowferry_lock");
      return true;
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      connection.execute("ROLLBACK TO rowferry_lock; RELEASE rowferry_lock");
      return false;
    }
  }

  /**
   * Empty on a standby. Its snapshots do not list the open transactions, so they cannot prove that
   * nothing changed.
   */
  @Override
  public Optional<String> version() {
    return connection.text(
        "SELECT txid_current_snapshot() || ' ' || pg_postmaster_start_time() WHERE NOT pg_is_in_recovery()");
  }

  @Override
  public void checkNotRewritten() {
    rewrittenTable()
        .ifPresent(
            table -> {
              throw StoreException.permanent(
                  "The table "
                      + table
                      + " was truncated, rewritten or replaced after the snapshot was taken, so the snapshot cannot show its rows."
                      + " Run the job again with a new snapshot.");
            });
  }

  /**
   * A statement takes its snapshot before it waits for table locks, so a table can be rewritten in
   * between.
   */
  @Override
  public void checkReadWhole() {
    rewrittenTable()
        .ifPresent(
            table -> {
              throw StoreException.retryable(
                  "The table "
                      + table
                      + " was truncated, rewritten or replaced just before its rows were read.");
            });
  }

  private Optional<String> rewrittenTable() {
    boolean seesLocks =
        connection.text("SELECT 1 WHERE has_table_privilege('pg_locks', 'SELECT')").isPresent();
    return connection.text(seesLocks ? REWRITTEN : ANY_REWRITTEN);
  }

  /**
   * Checks for a rewrite first. An older snapshot would describe a rewritten table from outdated
   * catalog rows.
   */
  @Override
  public Table shape(Selection selection) {
    if (joined) {
      connection.execute("SELECT 1 FROM " + rows(selection, "1 = 0"));
      checkNotRewritten();
    }
    return super.shape(selection);
  }

  @Override
  public Map<Selection, Table> shapes(List<Selection> selections) {
    List<Selection> plain =
        selections.stream()
            .filter(one -> one.query() == null && one.projection() == null && one.filter() == null)
            .toList();
    if (plain.size() < 2 || !canRead(plain)) {
      return Map.of();
    }
    if (joined) {
      checkNotRewritten();
    }
    List<Table> tables = catalog.describeAll(plain.stream().map(Selection::table).toList());
    Map<Selection, Table> shapes = new HashMap<>();
    for (int i = 0; i < plain.size(); i++) {
      shapes.put(plain.get(i), tables.get(i));
    }
    return shapes;
  }

  @Override
  protected List<Table> columnTypes(List<TableName> tables) {
    return catalog.describeAll(tables);
  }

  /** Tries the selections, which also locks their tables. */
  private boolean canRead(List<Selection> selections) {
    connection.execute("SAVEPOINT rowferry_read");
    try {
      // The driver sends all of these before it reads a result, so too many would block both ends.
      for (int first = 0; first < selections.size(); first += STATEMENTS_AT_ONCE) {
        connection.execute(
            selections.stream()
                .skip(first)
                .limit(STATEMENTS_AT_ONCE)
                .map(one -> "SELECT * FROM " + rows(one, "1 = 0"))
                .collect(joining("; ")));
      }
      connection.execute("RELEASE rowferry_read");
      return true;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      connection.execute("ROLLBACK TO rowferry_read; RELEASE rowferry_read");
      return false;
    }
  }

  @Override
  public void markAsReaderOf(String runId) {
    connection.execute("SET LOCAL application_name = " + dialect.literal("rowferry " + runId));
  }

  @Override
  public void checkAlive() {
    connection.execute("SELECT 1");
  }

  @Override
  public boolean join(String snapshot) {
    try {
      connection.execute("SET TRANSACTION SNAPSHOT " + dialect.literal(snapshot));
      joined = true;
      return true;
    } catch (StoreException e) {
      if (e.getCause() instanceof SQLException cause
          && Set.of("22023", "42704", "55000").contains(cause.getSQLState())) {
        connection.rollback();
        return false;
      }
      throw e;
    }
  }

  @Override
  protected String tableReference(Selection selection) {
    return (selection.ownRowsOnly() ? "ONLY " : "") + dialect.qualified(selection.table());
  }

  @Override
  protected String readExpression(Column column) {
    return dialect.quote(column.name()) + ("money".equals(column.wireType()) ? "::numeric" : "");
  }

  @Override
  protected String explain(String query) {
    return String.join("\n", connection.texts("EXPLAIN (VERBOSE, COSTS OFF) " + query));
  }

  @Override
  protected List<Column> describeResult(String query) {
    List<Field> fields =
        connection.inspect(
            query,
            result -> {
              List<Field> found = new ArrayList<>();
              ResultSetMetaData shape = result.getMetaData();
              for (int i = 1; i <= shape.getColumnCount(); i++) {
                int oid = result.unwrap(PgResultSet.class).getColumnOID(i);
                found.add(
                    new Field(
                        shape.getColumnLabel(i),
                        Integer.toUnsignedLong(oid),
                        modifier(oid, shape.getPrecision(i), shape.getScale(i))));
              }
              return found;
            });
    return catalog.withQualifiedNames(() -> fields.stream().map(this::column).toList());
  }

  private Column column(Field field) {
    String type =
        connection
            .text("SELECT format_type(?::int8::oid, ?)", field.oid(), field.modifier())
            .orElseThrow();
    PostgresTypeCatalog.Resolved resolved =
        new PostgresTypeCatalog(connection).resolve(field.oid(), type, field.name());
    return new Column(
        field.name(), type, resolved.type(), true, false, resolved.wireType(), null, false);
  }

  /**
   * The driver does not expose a result's type modifiers, so the relevant ones are rebuilt from
   * precision and scale.
   */
  private static int modifier(int oid, int precision, int scale) {
    boolean bounded = precision > 0 && precision < Integer.MAX_VALUE;
    return switch (oid) {
      case Oid.NUMERIC -> bounded ? ((precision << 16) | (scale & 0x7ff)) + 4 : -1;
      case Oid.VARCHAR, Oid.BPCHAR -> bounded ? precision + 4 : -1;
      case Oid.BIT -> bounded ? precision : -1;
      default -> -1;
    };
  }

  CopyMessages copy(String query, String options) {
    CopyOut copy =
        connection.call(
            jdbc ->
                jdbc.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (" + query + ") TO STDOUT" + options));
    return new CopyMessages(connection, copy);
  }
}
