package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Writes to a database through generic JDBC. JDBC cannot end another session, so there are no step
 * locks. If two attempts run the same step, the second fails on the ledger's primary key and is
 * rolled back.
 */
final class JdbcSink extends SqlSinkSession implements StepLocks {
  private final DatabaseInfo databaseInfo;
  private final JdbcCatalog catalog;
  private final JdbcTables tables;

  JdbcSink(SqlConnection connection, DatabaseInfo databaseInfo) {
    super(connection);
    this.databaseInfo = databaseInfo;
    catalog = new JdbcCatalog(connection, databaseInfo);
    tables = new JdbcTables(connection, catalog);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(Sequences.class, () -> new JdbcSequences(connection, catalog))
        .withOptional(
            Savepoints.class,
            () -> databaseInfo.savepoints() ? Optional.of(this) : Optional.empty());
  }

  @Override
  public boolean knowsExactTypes() {
    return false;
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public LedgerStorage records() {
    return new JdbcLedgerStorage(connection, catalog);
  }

  @Override
  public StepLocks locks() {
    return this;
  }

  @Override
  public void enter(String runId, String step) {}

  @Override
  public void evict(String runId) {}

  @Override
  protected RowEditor rowEditor() {
    return new JdbcRowEditor(connection, this, databaseInfo.types());
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new JdbcDdlGenerator(catalog);
  }

  @Override
  protected SqlTables tables() {
    return tables;
  }

  @Override
  protected Constraints constraints() {
    return new JdbcConstraints(catalog);
  }

  @Override
  protected SqlStaging staging() {
    return new JdbcStaging(catalog, tables);
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    String sql =
        "INSERT INTO "
            + dialect.qualified(table)
            + " ("
            + dialect.list(Column.names(columns))
            + ") VALUES ("
            + String.join(", ", Collections.nCopies(columns.size(), "?"))
            + ")";
    JdbcWriter.Counts counts =
        new JdbcWriter(connection, databaseInfo.types()).write(sql, table, columns, rows);
    return requireAllRows(counts.sent(), counts.written());
  }

  @Override
  public void undoOnFailure(Runnable work) {

    Savepoint savepoint = connection.call(Connection::setSavepoint);
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.BAD_ROW) {
        connection.call(
            jdbc -> {
              jdbc.rollback(savepoint);
              return true;
            });
      }
      throw e;
    } finally {
      connection.call(jdbc -> release(jdbc, savepoint));
    }
  }

  @Override
  protected void setEnforcement(boolean enforced) {}

  /**
   * Returns false if DDL has already committed the savepoint, or if the driver cannot release
   * savepoints.
   */
  private static boolean release(Connection jdbc, Savepoint savepoint) {
    try {
      jdbc.releaseSavepoint(savepoint);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
