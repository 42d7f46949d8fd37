package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sql.SqlConnection;

/**
 * Runs DDL in an autonomous transaction. Oracle's implicit commits then leave the session's own
 * transaction open, so it keeps its step lock and its lock on the lease. That transaction must not
 * have written to the table that the DDL changes.
 */
final class OracleDdl {
  private OracleDdl() {}

  static void run(SqlConnection connection, String statement) {
    connection.execute(
        "DECLARE PRAGMA AUTONOMOUS_TRANSACTION; BEGIN EXECUTE IMMEDIATE ?; END;", statement);
  }
}
