package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Detects whether one server is a replica of another, using only what any account may read. */
final class PostgresReplication {
  private static final String SUBSCRIBED =
      """
      SELECT s.subslotname, n.nspname, c.relname FROM pg_subscription s JOIN pg_subscription_rel r ON r.srsubid = s.oid
      JOIN pg_class c ON c.oid = r.srrelid JOIN pg_namespace n ON n.oid = c.relnamespace WHERE s.subslotname IS NOT NULL
      """;
  private static final String DATABASE =
      "SELECT oid || ' ' || datname FROM pg_database WHERE datname = current_database()";

  private final SqlConnection replica;
  private final SqlConnection primary;

  PostgresReplication(SqlConnection replica, SqlConnection primary) {
    this.replica = replica;
    this.primary = primary;
  }

  /** Returns those of the given tables that the replica receives from the primary. */
  List<TableName> replicatedTables(List<TableName> tables) {
    if (isStandby()) {
      return tables;
    }
    List<Map.Entry<String, TableName>> subscribed =
        replica.query(
            SUBSCRIBED,
            row -> Map.entry(row.getString(1), new TableName(row.getString(2), row.getString(3))));
    List<String> slots =
        subscribed.isEmpty()
            ? List.of()
            : primary.texts(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    return subscribed.stream()
        .filter(table -> slots.contains(table.getKey()))
        .map(Map.Entry::getValue)
        .filter(tables::contains)
        .toList();
  }

  /**
   * A matching system identifier is not enough, because a restored backup has the same one as its
   * original. So the candidate primary is ruled out if the standby has replayed past the end of its
   * WAL, or if the standby is streaming while the candidate sends WAL to nobody.
   */
  private boolean isStandby() {
    if (replica.text("SELECT 1 WHERE pg_is_in_recovery()").isEmpty()
        || !replica.text(DATABASE).equals(primary.text(DATABASE))) {
      return false;
    }
    Optional<String> own = systemIdentifier(replica);
    Optional<String> other = systemIdentifier(primary);
    if (own.isPresent() && other.isPresent() && !own.equals(other)) {
      return false;
    }
    if (replica.text("SELECT pid FROM pg_stat_wal_receiver").isPresent()
        && primary.text("SELECT pid FROM pg_stat_replication").isEmpty()) {
      return false;
    }
    return replica
        .text("SELECT pg_last_wal_replay_lsn()")
        .flatMap(
            replayed ->
                primary.text(
                    "SELECT 1 WHERE CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() < ?::pg_lsn END",
                    replayed))
        .isEmpty();
  }

  private static Optional<String> systemIdentifier(SqlConnection connection) {
    return connection
        .text("SELECT 1 WHERE has_function_privilege('pg_control_system()', 'EXECUTE')")
        .flatMap(allowed -> connection.text("SELECT system_identifier FROM pg_control_system()"));
  }
}
