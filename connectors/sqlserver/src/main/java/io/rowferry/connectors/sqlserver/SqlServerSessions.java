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
 * Ends other sessions of Rowferry's, and no one else's. That is always safe, since a step whose
 * session is lost is tried again. KILL is refused inside a transaction, so it takes a connection of
 * its own.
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

  /** Those with an application lock whose name begins so. False if the account may not. */
  boolean endHolders(String prefix) {
    return end(prefix, "");
  }

  /** Those that have locked a record and then fallen silent, as no healthy one does. */
  void endFrozenInLedger(int seconds) {
    end(SqlServerLocks.PREFIX, IDLE_IN_LEDGER.formatted(seconds, SqlLedgerStorage.TABLE));
  }

  private boolean end(String prefix, String condition) {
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
   * Looks again in the same batch, since the server gives a free number to the next who connects.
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
