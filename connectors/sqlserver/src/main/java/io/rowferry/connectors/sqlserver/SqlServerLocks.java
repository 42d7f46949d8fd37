package io.rowferry.connectors.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Locks a step with application locks: an exclusive one on the step and a shared one on the run.
 * They belong to the session, and so survive its commits. A step's lock name starts with the run's,
 * and both fit the 32 characters that the server displays.
 */
final class SqlServerLocks implements StepLocks {
  static final String PREFIX = "rowferry:";
  private static final int LOCK_WAIT_MILLIS = 60_000;
  private static final String TAKE =
      "SET NOCOUNT ON; DECLARE @result int; EXEC @result = sp_getapplock @Resource = ?, @LockMode = ?, @LockOwner = 'Session', @LockTimeout = ?; SELECT @result";

  private final SqlConnection connection;
  private final SqlServerSessions sessions;
  private final List<String> held = new ArrayList<>();

  SqlServerLocks(SqlConnection connection, SqlServerSessions sessions) {
    this.connection = connection;
    this.sessions = sessions;
  }

  @Override
  public void enter(String runId, String step) {
    takeOver(name(runId) + ":" + digest(step, 10));
    if (!take(name(runId), "Shared", LOCK_WAIT_MILLIS)) {
      throw StoreException.retryable("The run is being cleaned up.");
    }
  }

  /**
   * No other session of the run may outlive this call. An account that may not kill them waits for
   * them instead.
   */
  @Override
  public void evict(String runId) {
    takeOver(name(runId));
    connection.execute(releaseStatement(held.remove(held.size() - 1)));
  }

  boolean held() {
    return !held.isEmpty();
  }

  void release() {
    if (held()) {
      connection.execute(held.stream().map(this::releaseStatement).collect(joining("; ")));
      held.clear();
    }
  }

  private void takeOver(String name) {
    if (take(name, "Exclusive", 0)) {
      return;
    }
    boolean allowed = sessions.killHolders(name);
    if (!take(name, "Exclusive", LOCK_WAIT_MILLIS)) {
      throw StoreException.retryable(
          allowed
              ? "An earlier attempt is still being rolled back."
              : "An earlier attempt still holds its locks. To end it, the account needs VIEW SERVER STATE and ALTER ANY CONNECTION.");
    }
  }

  private boolean take(String name, String mode, int millis) {
    return connection.number(TAKE, name, mode, millis) >= 0 && held.add(name);
  }

  private String releaseStatement(String name) {
    return "EXEC sp_releaseapplock @Resource = "
        + connection.dialect().literal(name)
        + ", @LockOwner = 'Session'";
  }

  private static String name(String runId) {
    return PREFIX + digest(runId, 12);
  }

  private static String digest(String text, int digits) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
        .toString()
        .replace("-", "")
        .substring(0, digits);
  }
}
