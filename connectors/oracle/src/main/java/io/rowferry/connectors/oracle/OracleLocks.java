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
 * Locks a step by inserting a ledger row at the start of the transaction and deleting it at the
 * end. A second insert of the same key waits until that transaction ends. DBMS_LOCK is avoided
 * because it needs a grant.
 *
 * <p>Each session is also marked with its step, so that an account that may kill sessions can kill
 * a stalled one.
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

  /** The errors when another session has committed the lock row, and when the wait times out. */
  private static final Set<Integer> NOT_GRANTED = Set.of(1, 1013);

  /** The errors when the session no longer exists, and when it is marked to be killed. */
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
    killMarked(mark);
    connection.execute(MARK.formatted("?"), mark);
    marked = true;
    try {
      // Remove a lock row left behind by a COMMIT in the user's own SQL.
      executeWithTimeout(DELETE, runId, step);
      executeWithTimeout(INSERT, runId, step);
      held.add(List.of(runId, step));
    } catch (StoreException e) {
      if (NOT_GRANTED.contains(OracleDialect.code(e))) {
        throw StoreException.retryable(
            "An earlier attempt still holds its locks. To end it, the account needs ALTER SYSTEM and SELECT on GV_$SESSION.");
      }
      // If there is no ledger table, both the ledger and its lock are on the host that runs the
      // job.
      if (OracleDialect.code(e) != NO_SUCH_TABLE) {
        throw e;
      }
    }
  }

  @Override
  public void evict(String runId) {
    killMarked(prefix(runId) + "%");
  }

  void beforeCommit() {
    held.forEach(lock -> connection.execute(DELETE, lock.toArray()));
  }

  /** Removes the session's mark. Called after the transaction has ended. */
  void release() {
    held.clear();
    if (marked) {
      marked = false;
      connection.reset(MARK.formatted("NULL"));
    }
  }

  private void executeWithTimeout(String sql, String runId, String step) {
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

  private void killMarked(String marks) {
    try {
      connection
          .texts(
              "SELECT sid || ',' || serial# || ',@' || inst_id FROM gv$session WHERE client_info LIKE ? AND username = USER AND status <> 'KILLED'"
                  + " AND NOT (sid = SYS_CONTEXT('USERENV', 'SID') AND inst_id = SYS_CONTEXT('USERENV', 'INSTANCE'))",
              marks)
          .forEach(this::kill);
    } catch (StoreException e) {
      if (!OracleDialect.isAccessDenied(e)) {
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

  /** Uses a digest, because CLIENT_INFO holds only 64 bytes. */
  private static String prefix(String runId) {
    return "rowferry " + digest(runId) + " ";
  }

  private static String digest(String text) {
    return HexFormat.of()
        .toHexDigits(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
  }
}
