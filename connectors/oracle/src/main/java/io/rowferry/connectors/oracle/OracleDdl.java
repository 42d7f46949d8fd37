package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sql.SqlConnection;

/**
 * Runs DDL in an autonomous transaction. The commit that Oracle makes around it then leaves the
 * session's own transaction open, with its step lock and its fence on the lease. That transaction
 * must not have written to the table.
 */
final class OracleDdl {
  private OracleDdl() {}

  static void run(SqlConnection connection, String statement) {
    connection.execute(
        "DECLARE PRAGMA AUTONOMOUS_TRANSACTION; BEGIN EXECUTE IMMEDIATE ?; END;", statement);
  }
}
