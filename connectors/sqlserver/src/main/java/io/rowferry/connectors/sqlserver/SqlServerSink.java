package io.rowferry.connectors.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.util.List;

final class SqlServerSink extends SqlSinkSession {
  private final SqlServerSessions sessions;
  private final SqlServerLocks locks;
  private final SqlServerSavepoints savepoints;
  private final SqlServerTables tables;

  SqlServerSink(SqlConnection connection, StoreAddress address) {
    super(connection);
    sessions = new SqlServerSessions(connection, address);
    locks = new SqlServerLocks(connection, sessions);
    savepoints = new SqlServerSavepoints(connection);
    tables = new SqlServerTables(connection, savepoints);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities().with(Sequences.class, () -> new SqlServerSequences(connection));
  }

  @Override
  public Catalog catalog() {
    return new SqlServerCatalog(connection);
  }

  @Override
  public LedgerStorage records() {
    return new SqlServerLedgerStorage(connection, sessions);
  }

  @Override
  public StepLocks locks() {
    return locks;
  }

  @Override
  protected RowEditor rowEditor() {
    return new SqlServerRowEditor(connection, this);
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new SqlServerDdlGenerator(connection);
  }

  @Override
  protected SqlTables tables() {
    return tables;
  }

  @Override
  protected Constraints constraints() {
    return new SqlServerConstraints(connection, savepoints);
  }

  @Override
  protected SqlStaging staging() {
    return new SqlServerStaging(connection, tables);
  }

  /**
   * Overrides the bulk copy defaults, which would replace identities and NULLs, skip checks, and
   * time out after a minute. Triggers that should not fire have already been disabled.
   */
  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    BulkRows data = new BulkRows(BulkField.of(StoredColumn.of(connection, table), columns), rows);
    connection.recordBulkStatement("INSERT BULK " + dialect.qualified(table));
    // On a table without indexes, parallel loads can share the table lock and may be minimally
    // logged.
    boolean unindexed =
        connection
            .text(
                "SELECT 1 FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND index_id > 0",
                dialect.qualified(table))
            .isEmpty();
    return connection.call(
        jdbc -> {
          SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
          options.setKeepIdentity(true);
          options.setKeepNulls(true);
          options.setCheckConstraints(true);
          options.setFireTriggers(true);
          options.setBulkCopyTimeout(0);
          options.setTableLock(unindexed);
          try (SQLServerBulkCopy copy = new SQLServerBulkCopy(jdbc)) {
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName(dialect.qualified(table));
            for (int column = 1; column <= columns.size(); column++) {
              copy.addColumnMapping(column, data.getColumnName(column));
            }
            copy.writeToServer(data);
          }
          return data.sent();
        });
  }

  @Override
  public void undoOnFailure(Runnable work) {
    savepoints.undoOnFailure(work);
  }

  @Override
  public void commit() {
    super.commit();
    locks.release();
  }

  @Override
  public void rollback() {
    super.rollback();
    locks.release();
  }

  @Override
  public void close() {
    if (locks.held()) {
      connection.discardOnClose();
    }
    super.close();
  }

  /**
   * SQL Server cannot disable triggers or foreign keys for a single session. This only restores the
   * settings that the user's statement may have changed.
   */
  @Override
  protected void setEnforcement(boolean enforced) {
    if (!enforced) {
      connection.execute(SqlServerDialect.SETTINGS);
    }
  }
}
