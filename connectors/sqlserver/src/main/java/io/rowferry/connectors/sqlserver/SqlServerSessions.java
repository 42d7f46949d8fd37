package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Kills other Rowferry sessions, and never anyone else's. That is always safe, because a step whose
 * session is lost is retried. KILL is not allowed inside a transaction, so it runs on a separate
 * connection.
 */
final class SqlServerSessions {
  private static final int NO_SUCH_SESSION = 6106;
  private static final String HOLDERS =
      "SELECT DISTINCT a.request_session_id FROM sys.dm_tran_locks a WHERE a.resource_type = 'APPLICATION' AND a.resource_database_id = DB_ID()"
          + " AND CHARINDEX(%s, a.resource_description) > 0 AND a.request_session_id <> %d";
  private static final String IDLE_IN_LEDGER =
      """
       AND EXISTS (SELECT 1 FROM sys.dm_tran_locks l JOIN sys.dm_exec_sessions s ON s.session_id = l.request_session_id
        WHERE s.session_id = a.request_session_id AND s.status = 'sleeping' AND s.last_request_end_time < DATEADD(second, -%d, GETDATE())
        AND l.resource_type = 'OBJECT' AND l.resource_database_id = DB_ID() AND l.resource_associated_entity_id = OBJECT_ID(N'%s'))
      """;

  private final SqlConnection connection;
  private final StoreAddress address;

  SqlServerSessions(SqlConnection connection, StoreAddress address) {
    this.connection = connection;
    this.address = address;
  }

  /**
   * Kills the sessions that hold an application lock whose name starts with the prefix. Returns
   * false if the account lacks permission.
   */
  boolean killHolders(String prefix) {
    return killMatching(prefix, "");
  }

  /**
   * Kills the sessions that locked a ledger record and then stayed idle, which a healthy session
   * never does.
   */
  void killStalledLedgerWriters(int seconds) {
    killMatching(SqlServerLocks.PREFIX, IDLE_IN_LEDGER.formatted(seconds, SqlLedgerStorage.TABLE));
  }

  private boolean killMatching(String prefix, String condition) {
    String chosen =
        HOLDERS.formatted(connection.dialect().literal(prefix), connection.number("SELECT @@SPID"))
            + condition;
    try (Connection jdbc = connection.dialect().connect(address, true);
        Statement statement = jdbc.createStatement()) {
      List<Integer> sessions = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery(chosen)) {
        while (rows.next()) {
          sessions.add(rows.getInt(1));
        }
      }
      for (int session : sessions) {
        kill(statement, chosen, session);
      }
      return true;
    } catch (SQLException e) {
      StoreException failure = connection.dialect().classify(e);
      if (failure.kind() != StoreException.Kind.DENIED) {
        throw failure;
      }
      return false;
    }
  }

  /**
   * Checks again in the same batch, because the server reuses a free session id for the next
   * connection.
   */
  private void kill(Statement statement, String chosen, int session) throws SQLException {
    try {
      statement.execute(
          "IF EXISTS (" + chosen + " AND a.request_session_id = " + session + ") KILL " + session);
      connection.dialect().drainResults(statement);
    } catch (SQLException e) {
      if (e.getErrorCode() != NO_SUCH_SESSION) {
        throw e;
      }
    }
  }
}
