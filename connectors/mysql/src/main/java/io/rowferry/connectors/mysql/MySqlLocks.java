package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;

/**
 * Locks a step with GET_LOCK. A second named lock marks the session as part of the run, because
 * listing locks needs a privilege. An account may always see and kill its own sessions.
 */
final class MySqlLocks implements StepLocks {
  private static final int NO_SUCH_SESSION = 1094;

  private final SqlConnection connection;
  private boolean held;

  MySqlLocks(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public void enter(String runId, String step) {
    held = true;
    String name = runId + "/" + step;
    if (connection.number(
            "SELECT get_lock(sha2(concat(?, connection_id()), 224), 0) AND get_lock(sha2(?, 224), 0)",
            runId,
            name)
        == 1) {
      return;
    }
    connection.texts("SELECT is_used_lock(sha2(?, 224))", name).forEach(this::kill);
    if (connection.number("SELECT get_lock(sha2(?, 224), 60)", name) != 1) {
      throw StoreException.retryable("An earlier attempt is still being rolled back.");
    }
  }

  /**
   * Uses SHOW PROCESSLIST, because MySQL fails to read information_schema.processlist while another
   * session's statement contains an emoji.
   */
  @Override
  public void evict(String runId) {
    for (String session : connection.texts("SHOW PROCESSLIST")) {
      connection
          .texts(
              "SELECT id FROM (SELECT is_used_lock(sha2(?, 224)) AS id) holder WHERE id <> connection_id()",
              runId + session)
          .forEach(this::kill);
    }
  }

  boolean held() {
    return held;
  }

  void release() {
    if (held) {
      connection.execute("DO release_all_locks()");
      held = false;
    }
  }

  private void kill(String session) {
    try {
      connection.execute("KILL " + Long.parseLong(session));
    } catch (StoreException e) {
      if (!SqlDialect.hasCode(e, NO_SUCH_SESSION)) {
        throw e;
      }
    }
  }
}
