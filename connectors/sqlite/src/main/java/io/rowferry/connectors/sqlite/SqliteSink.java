package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.TypeLookup;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

final class SqliteSink extends SqlSinkSession implements StepLocks {
  private static final SqlLedgerStorage.Syntax LEDGER_SYNTAX =
      new SqlLedgerStorage.Syntax(
          "TEXT",
          "TEXT",
          " WITHOUT ROWID",
          "SELECT 1 FROM sqlite_schema WHERE name = '" + SqlLedgerStorage.TABLE + "'",
          "",
          "");

  private final SqliteTables tables;

  SqliteSink(SqlConnection connection) {
    super(connection);
    tables = new SqliteTables(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(TypeLookup.class, SqliteTypeLookup::new)
        .with(Sequences.class, () -> new SqliteSequences(connection));
  }

  @Override
  public int maxWriters() {
    return 1;
  }

  @Override
  public Catalog catalog() {
    return new SqliteCatalog(connection);
  }

  @Override
  public LedgerStorage records() {
    return new SqlLedgerStorage(connection, LEDGER_SYNTAX);
  }

  @Override
  public StepLocks locks() {
    return this;
  }

  /**
   * Takes the file's single write lock. A transaction that has already read cannot wait for that
   * lock, so a new transaction is started.
   */
  @Override
  public void enter(String runId, String step) {
    connection.execute("ROLLBACK");
    try {
      connection.execute("BEGIN IMMEDIATE");
    } catch (StoreException e) {
      connection.discardOnClose();
      throw e;
    }
  }

  /**
   * Does nothing: another process's lock cannot be broken, and is released when that process ends.
   */
  @Override
  public void evict(String runId) {}

  @Override
  protected RowEditor rowEditor() {
    return new SqliteRowEditor(connection, this);
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new SqliteDdlGenerator(dialect);
  }

  @Override
  protected SqlTables tables() {
    return tables;
  }

  @Override
  protected Constraints constraints() {
    return new SqliteConstraints(connection);
  }

  @Override
  protected SqlStaging staging() {
    return new SqliteStaging(connection, tables);
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    String sql =
        new SqliteStaging(connection, tables).insertPrefix(table, Column.names(columns))
            + " VALUES ("
            + String.join(", ", Collections.nCopies(columns.size(), "?"))
            + ")";
    SqliteCells.Binder[] binders =
        columns.stream().map(SqliteCells::binder).toArray(SqliteCells.Binder[]::new);
    return connection.call(
        jdbc -> {
          long sent = 0;
          long kept = 0;
          try (PreparedStatement statement =
              jdbc.prepareStatement(connection.recordBulkStatement(sql))) {
            for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
              for (int row = 0; row < batch.rows(); row++) {
                bind(statement, binders, batch, row);
                statement.addBatch();
              }
              sent += batch.rows();
              kept += batch.rows() == 0 ? 0 : IntStream.of(statement.executeBatch()).sum();
            }
          }
          return requireAllRows(sent, kept);
        });
  }

  /**
   * Does nothing. Foreign keys are off by default in SQLite, and cannot be switched on inside a
   * transaction.
   */
  @Override
  protected void setEnforcement(boolean enforced) {}

  private static void bind(
      PreparedStatement statement, SqliteCells.Binder[] binders, RowBatch batch, int row)
      throws SQLException {
    for (int column = 0; column < binders.length; column++) {
      if (batch.isNull(row, column)) {
        statement.setNull(column + 1, Types.NULL);
      } else {
        binders[column].bind(
            statement,
            column + 1,
            batch.data(),
            batch.start(row, column),
            batch.length(row, column));
      }
    }
  }
}
