package io.rowferry.connectors.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * A step's lock is the key of a ledger row that is inserted first and deleted last: until the
 * transaction ends, a second insert waits. DBMS_LOCK would need a grant. Sessions are marked with
 * their step, so that an account that may end sessions can end a frozen one.
 */
final class OracleLocks implements StepLocks {
  private static final String MARK = "BEGIN DBMS_APPLICATION_INFO.SET_CLIENT_INFO(%s); END;";
  private static final String INSERT =
      "INSERT INTO "
          + SqlLedgerStorage.TABLE
          + " (scope, kind, name, content) VALUES (?, 'lock', ?, '-')";
  private static final String DELETE =
      "DELETE FROM " + SqlLedgerStorage.TABLE + " WHERE scope = ? AND kind = 'lock' AND name = ?";
  private static final int WAIT_SECONDS = 60;
  private static final int NO_SUCH_TABLE = 942;

  /** The other's row was committed; the wait timed out. */
  private static final Set<Integer> NOT_GRANTED = Set.of(1, 1013);

  /** The session is gone; it is marked to be ended. */
  private static final Set<Integer> ENDED = Set.of(30, 31);

  private final SqlConnection connection;
  private final List<List<String>> held = new ArrayList<>();
  private boolean marked;

  OracleLocks(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public void enter(String runId, String step) {
    String mark = prefix(runId) + digest(step);
    end(mark);
    connection.execute(MARK.formatted("?"), mark);
    marked = true;
    try {
      // One that the user's own COMMIT has left behind.
      waiting(DELETE, runId, step);
      waiting(INSERT, runId, step);
      held.add(List.of(runId, step));
    } catch (StoreException e) {
      if (NOT_GRANTED.contains(OracleDialect.code(e))) {
        throw StoreException.retryable(
            "An earlier attempt still holds its locks. To end it, the account needs ALTER SYSTEM and SELECT on GV_$SESSION.");
      }
      // Without the table, the ledger is on the run's host, and so is its lock.
      if (OracleDialect.code(e) != NO_SUCH_TABLE) {
        throw e;
      }
    }
  }

  @Override
  public void evict(String runId) {
    end(prefix(runId) + "%");
  }

  void beforeCommit() {
    held.forEach(lock -> connection.execute(DELETE, lock.toArray()));
  }

  /** Takes the mark off, once the transaction has ended. */
  void release() {
    held.clear();
    if (marked) {
      marked = false;
      connection.reset(MARK.formatted("NULL"));
    }
  }

  private void waiting(String sql, String runId, String step) {
    connection.call(
        jdbc -> {
          try (PreparedStatement statement = jdbc.prepareStatement(sql)) {
            statement.setQueryTimeout(WAIT_SECONDS);
            statement.setString(1, runId);
            statement.setString(2, step);
            return statement.executeUpdate();
          }
        });
  }

  private void end(String marks) {
    try {
      connection
          .texts(
              "SELECT sid || ',' || serial# || ',@' || inst_id FROM gv$session WHERE client_info LIKE ? AND username = USER AND status <> 'KILLED'"
                  + " AND NOT (sid = SYS_CONTEXT('USERENV', 'SID') AND inst_id = SYS_CONTEXT('USERENV', 'INSTANCE'))",
              marks)
          .forEach(this::kill);
    } catch (StoreException e) {
      if (!OracleDialect.isWithheld(e)) {
        throw e;
      }
    }
  }

  private void kill(String session) {
    try {
      connection.execute(
          "ALTER SYSTEM KILL SESSION " + connection.dialect().literal(session) + " IMMEDIATE");
    } catch (StoreException e) {
      if (!ENDED.contains(OracleDialect.code(e))) {
        throw e;
      }
    }
  }

  /** A mark holds 64 bytes. */
  private static String prefix(String runId) {
    return "rowferry " + digest(runId) + " ";
  }

  private static String digest(String text) {
    return HexFormat.of()
        .toHexDigits(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
  }
}
