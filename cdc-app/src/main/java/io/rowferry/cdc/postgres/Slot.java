package io.rowferry.cdc.postgres;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.UUID;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;

/** A stream's replication slot. */
record Slot(StreamContext site) {
  private static final String OWN =
      " FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()";

  private record State(long confirmed, long end, boolean invalid) {}

  /** A slot's name has no capitals and no hyphens, so a digest tells such names apart. */
  String name() {
    String stream = site.stream().name();
    String plain = stream.toLowerCase(Locale.ROOT).replace('-', '_');
    return "rowferry_"
        + plain
        + (plain.equals(stream) ? "" : "_" + LedgerText.digest(stream).substring(0, 8));
  }

  boolean exists() {
    return site.asking(
        link ->
            link.text("SELECT 1 FROM pg_replication_slots WHERE slot_name = ?", name())
                .isPresent());
  }

  /** Ends any reader that still holds the slot, and checks that it has all after the position. */
  void takeOver(long position) {
    State state =
        site
            .asking(
                link -> {
                  evict(link);
                  return link.query(
                      "SELECT confirmed_flush_lsn - '0/0', pg_current_wal_lsn() - '0/0', wal_status IS NOT DISTINCT FROM 'lost' OR restart_lsn IS NULL"
                          + OWN,
                      row -> new State(row.getLong(1), row.getLong(2), row.getBoolean(3)),
                      name());
                })
            .stream()
            .findFirst()
            .orElseThrow(() -> LogPosition.lost("the replication slot " + name() + " is gone"));
    if (state.invalid()) {
      throw LogPosition.lost(
          "the server has given up the WAL of slot "
              + name()
              + ", as max_slot_wal_keep_size lets it");
    }
    if (state.confirmed() > position || state.end() < position) {
      throw LogPosition.lost(
          "there is a gap between the stream's position, %s, and that of slot %s, %s; the slot was made again or moved, or the server was restored"
              .formatted(
                  LogSequenceNumber.valueOf(position).asString(),
                  name(),
                  LogSequenceNumber.valueOf(state.confirmed()).asString()));
    }
  }

  LogSnapshot create() {
    return export(name());
  }

  /** For a later load: it lives only to give a snapshot whose place in the log is known. */
  LogSnapshot createTemporary() {
    return export("rowferry_load_" + UUID.randomUUID().toString().replace("-", "") + " TEMPORARY");
  }

  OptionalLong retainedBytes() {
    return site
        .asking(
            link ->
                link.query(
                    "SELECT pg_current_wal_lsn() - restart_lsn" + OWN,
                    row -> row.getLong(1),
                    name()))
        .stream()
        .mapToLong(bytes -> bytes)
        .findFirst();
  }

  void drop() {
    site.asking(
        link -> {
          evict(link);
          return link.execute("SELECT pg_drop_replication_slot(slot_name)" + OWN, name());
        });
  }

  /** The session that made the slot is idle and does not hold it, so its snapshot stays. */
  private void evict(SqlConnection link) {
    link.execute("SELECT pg_terminate_backend(active_pid, 5000)" + OWN + " AND active", name());
  }

  /** Waits for the transactions that are open. The snapshot lives as long as the connection. */
  private LogSnapshot export(String slot) {
    SqlDialect dialect = site.asking(SqlConnection::dialect);
    StoreAddress address = site.sourceAddress();
    Properties properties =
        SqlDialect.properties(
            address,
            Map.of("ApplicationName", "rowferry", "loginTimeout", "8", "tcpKeepAlive", "true"));
    properties.putAll(
        Map.of(
            "replication",
            "database",
            "preferQueryMode",
            "simple",
            "assumeMinServerVersion",
            "14"));
    try {
      Connection connection =
          SqlDialect.setUp(
              new Driver().connect(address.url(), properties),
              "SET idle_in_transaction_session_timeout = 0",
              "SET idle_session_timeout = 0",
              "SET statement_timeout = 0",
              "SET lock_timeout = 0");
      Runnable release = () -> abort(connection);
      return site.attempt()
          .stoppable(
              release,
              () -> {
                try (Statement statement = connection.createStatement();
                    ResultSet made =
                        statement.executeQuery(
                            "CREATE_REPLICATION_SLOT "
                                + slot
                                + " LOGICAL pgoutput EXPORT_SNAPSHOT")) {
                  made.next();
                  String order = PostgresLog.order(made.getString("consistent_point"));
                  return new LogSnapshot(made.getString("snapshot_name"), table -> order, release);
                } catch (SQLException e) {
                  release.run();
                  throw dialect.classify(e);
                }
              });
    } catch (SQLException e) {
      throw dialect.classify(e);
    }
  }

  private static void abort(Connection connection) {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
      connection.abort(Runnable::run);
    } catch (SQLException alreadyLost) {
      // The server ends the session of a lost connection.
    }
  }
}
