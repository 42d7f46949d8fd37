package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.TypeLookup;
import io.rowferry.connectors.sink.TypedWriter;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class DuckDbSink extends SqlSinkSession implements StepLocks, TypeLookup {
  private final DuckDbDialect own;
  private final DuckDbCatalog catalog;
  private final DuckDbTables tables;
  private final DuckDbLoader loader;

  private final DuckDbLedger ledger;
  private final DuckDbUndoLog undoLog;

  /** {@code readers} opens other connections to the same file. */
  DuckDbSink(DuckDbDialect dialect, SqlConnection connection, Supplier<SqlConnection> readers) {
    super(connection);
    own = dialect;
    catalog = new DuckDbCatalog(dialect, connection);
    tables = new DuckDbTables(connection, catalog);
    loader = new DuckDbLoader(dialect, connection);
    undoLog = new DuckDbUndoLog(connection);
    ledger = new DuckDbLedger(dialect, connection, readers);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(TypeLookup.class, () -> this)
        .with(TypedWriter.class, () -> table -> true)
        .with(Sequences.class, () -> new DuckDbSequences(catalog))
        .with(ShadowTables.class, () -> new DuckDbShadowTables(catalog));
  }

  @Override
  public int maxWriters() {
    return 1;
  }

  @Override
  public int maxLoaders() {
    return own.settings().threads();
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public LedgerStorage records() {
    return ledger;
  }

  @Override
  public StepLocks locks() {
    return this;
  }

  @Override
  public void enter(String runId, String step) {
    connection.call(
        jdbc -> {
          own.link().enter(runId, step);
          return true;
        });
  }

  @Override
  public void evict(String runId) {
    own.link().file().locks().evict(own.link(), runId);
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new DuckDbDdlGenerator(own);
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    return loader.load(table, columns, rows);
  }

  /**
   * DuckDB has no savepoints, so rows are checked before they are written, and edits are logged. A
   * failure that the checks did not foresee ends the transaction, so the next statement and the
   * commit fail too.
   */
  @Override
  public void undoOnFailure(Runnable work) {
    undoLog.undoOnFailure(() -> loader.checking(work));
  }

  @Override
  public Optional<TargetType> find(String name) {
    try {
      return connection
          .text("SELECT typeof(CAST(NULL AS " + name + "))")
          .map(sql -> TargetType.of(sql, DuckDbTypes.parse(sql), Collation.EXACT));
    } catch (StoreException unknown) {
      if (unknown.kind() == StoreException.Kind.TRANSIENT) {
        throw unknown;
      }
      return Optional.empty();
    }
  }

  @Override
  public List<String> widest() {
    return List.of("DECIMAL(38,10)", DuckDbTypes.TEXT, "BLOB");
  }

  /** Does nothing. DuckDB has no triggers, and always enforces its foreign keys. */
  @Override
  protected void setEnforcement(boolean enforced) {}

  @Override
  protected SqlTables tables() {
    return tables;
  }

  @Override
  protected SqlStaging staging() {
    return new DuckDbStaging(connection, tables, catalog);
  }

  @Override
  protected Constraints constraints() {
    return new DuckDbConstraints(catalog);
  }

  @Override
  protected RowEditor rowEditor() {
    return new DuckDbRowEditor(own, connection, loader, undoLog);
  }
}
