package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.UUID;

/** Advisory locks on (run, step). A role may always end its own sessions. */
record PostgresLocks(SqlConnection link) implements StepLocks {
  private static final String END_HOLDERS =
      "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND pid <> pg_backend_pid()"
          + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND classid::int8 = ?";

  @Override
  public void enter(String runId, String step) {
    if (!link.query(
            "SELECT pg_try_advisory_xact_lock(?, ?)",
            row -> row.getBoolean(1),
            key(runId),
            key(step))
        .get(0)) {
      link.execute(END_HOLDERS + " AND objid::int8 = ?", key(runId), key(step));
      link.execute("SELECT pg_advisory_xact_lock(?, ?)", key(runId), key(step));
    }
  }

  @Override
  public void evict(String runId) {
    link.execute(END_HOLDERS, key(runId));
  }

  /** Not {@code hashCode}, under which names that differ in two digits collide. */
  private static int key(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).hashCode() & Integer.MAX_VALUE;
  }
}
