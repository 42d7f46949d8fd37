package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.UUID;

/**
 * Locks a step with an advisory lock on (run, step). An earlier holder is terminated, which a role
 * may always do to its own sessions.
 */
record PostgresLocks(SqlConnection connection) implements StepLocks {
  private static final String END_HOLDERS =
      "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND pid <> pg_backend_pid()"
          + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND classid::int8 = ?";

  @Override
  public void enter(String runId, String step) {
    if (!connection
        .query(
            "SELECT pg_try_advisory_xact_lock(?, ?)",
            row -> row.getBoolean(1),
            key(runId),
            key(step))
        .get(0)) {
      connection.execute(END_HOLDERS + " AND objid::int8 = ?", key(runId), key(step));
      connection.execute("SELECT pg_advisory_xact_lock(?, ?)", key(runId), key(step));
    }
  }

  @Override
  public void evict(String runId) {
    connection.execute(END_HOLDERS, key(runId));
  }

  /**
   * Avoids {@code String.hashCode}, under which names that differ in only two digits can collide.
   */
  private static int key(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).hashCode() & Integer.MAX_VALUE;
  }
}
