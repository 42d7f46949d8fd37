package io.rowferry.connectors.oracle;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.regex.Pattern;

final class OracleSink extends SqlSinkSession {
  /** Oracle has no shared row lock, so the chunks of one table commit one at a time. */
  private static final String LOCK = " FOR UPDATE WAIT 60";

  private static final SqlLedgerStorage.Syntax LEDGER_SYNTAX =
      new SqlLedgerStorage.Syntax(
          "VARCHAR2(100)",
          "CLOB",
          "",
          "SELECT 1 FROM all_tables WHERE owner = "
              + OracleCatalog.CURRENT_SCHEMA
              + " AND table_name = UPPER('"
              + SqlLedgerStorage.TABLE
              + "')",
          LOCK,
          LOCK);

  private static final String COMMENTS = "(?is)(?:\\s|--[^\\n]*+|/\\*.*?\\*/)*+";
  private static final Pattern PL_SQL =
      Pattern.compile(
          COMMENTS
              + "(<<|(DECLARE|BEGIN|CREATE\\s+(OR\\s+REPLACE\\s+)?(\\w*EDITIONABLE\\s+)?(TRIGGER|PROCEDURE|FUNCTION|PACKAGE|TYPE))\\b).*");
  private static final Pattern DDL =
      Pattern.compile(
          COMMENTS
              + "(CREATE|ALTER(?!\\s+SESSION)|DROP|TRUNCATE|RENAME|GRANT|REVOKE|COMMENT|ANALYZE|PURGE)\\b");

  private final OracleTypes types;
  private final OracleCatalog catalog;
  private final OracleTables tables;
  private final OracleLocks locks;

  OracleSink(SqlConnection connection, OracleTypes types) {
    super(connection);
    this.types = types;
    catalog = new OracleCatalog(connection, types);
    tables = new OracleTables(connection, catalog);
    locks = new OracleLocks(connection);
  }

  @Override
  public Capabilities capabilities() {
    return super.capabilities()
        .with(Sequences.class, () -> new OracleSequences(connection, catalog));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public LedgerStorage records() {
    return new SqlLedgerStorage(connection, LEDGER_SYNTAX);
  }

  @Override
  public StepLocks locks() {
    return locks;
  }

  @Override
  protected RowEditor rowEditor() {
    return new OracleRowEditor(connection, this, catalog);
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new OracleDdlGenerator(connection, catalog, types);
  }

  @Override
  protected SqlTables tables() {
    return tables;
  }

  @Override
  protected Constraints constraints() {
    return new OracleConstraints(connection, catalog);
  }

  @Override
  protected SqlStaging staging() {
    return new OracleStaging(connection, tables, catalog);
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    OracleLoader loader = new OracleLoader(connection, catalog);
    long kept = loader.insert(table, columns, rows);
    return requireAllRows(loader.sent(), kept);
  }

  @Override
  public void execute(String statement) {
    OracleDdl.run(connection, statement);
  }

  /**
   * Removes a trailing semicolon, which Oracle accepts only after PL/SQL. DDL runs autonomously, so
   * that its commit does not release the step's lock.
   */
  @Override
  public void executeForUser(String statement) {
    String sent =
        PL_SQL.matcher(statement).matches() ? statement : statement.replaceFirst("[;\\s]+$", "");
    if (DDL.matcher(sent).lookingAt()) {
      OracleDdl.run(connection, sent);
    } else {
      super.executeForUser(sent);
    }
  }

  /** Oracle cannot release a savepoint. The next savepoint of the same name replaces it. */
  @Override
  protected void endSavepoint(String statement) {
    if (statement.startsWith("ROLLBACK")) {
      super.endSavepoint(statement);
    }
  }

  @Override
  public void commit() {
    locks.beforeCommit();
    super.commit();
    locks.release();
  }

  @Override
  public void rollback() {
    super.rollback();
    locks.release();
  }

  /**
   * Rolls back first, because Oracle commits an open transaction when a connection closes normally.
   */
  @Override
  public void close() {
    connection.reset("ROLLBACK");
    locks.release();
    super.close();
  }

  /** Does nothing, because Oracle cannot disable triggers or foreign keys for a single session. */
  @Override
  protected void setEnforcement(boolean enforced) {}
}
