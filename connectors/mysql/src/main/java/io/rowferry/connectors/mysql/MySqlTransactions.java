package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.OpenTransactions.Transaction;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lists open transactions from {@code innodb_trx}, which covers the whole server. */
final class MySqlTransactions implements OpenTransactions {
  private static final int MAX_TRIES = 10;
  private static final long CACHE_MILLIS = 110;

  /** A prepared transaction is detached from its connection, and then has thread id 0. */
  private static final String OPEN =
      """
      SELECT '%1$s', trx_mysql_thread_id = connection_id(), trx_query LIKE '%%%1$s%%', trx_mysql_thread_id, CAST(trx_started AS CHAR), trx_id
      FROM information_schema.innodb_trx
      WHERE trx_mysql_thread_id = connection_id() OR (trx_is_read_only = 0 AND trx_autocommit_non_locking = 0)
      """;

  private final SqlConnection connection;
  private boolean checked;
  private @Nullable String hidden;

  private record Line(boolean own, boolean current, Transaction transaction) {}

  MySqlTransactions(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public Optional<String> hiddenWriters(Selection selection, Column column) {
    if (!checked) {
      hidden = hiddenOnServer();
      checked = true;
    }
    return Optional.ofNullable(hidden);
  }

  /**
   * Retries until the answer is fresh. InnoDB answers from a cache, which it refreshes only when
   * nobody has read it for 100 ms. A fresh answer shows this session running the statement that
   * asked.
   */
  @Override
  public Optional<List<Transaction>> list() {
    connection.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      List<Line> lines =
          InnoDbTransactions.query(
                  connection,
                  OPEN.formatted(UUID.randomUUID()),
                  row ->
                      new Line(
                          row.getBoolean(2),
                          row.getBoolean(3),
                          transaction(row.getLong(4), row.getString(5), row.getString(6))))
              .orElse(List.of());
      if (lines.stream().anyMatch(line -> line.own() && line.current())) {
        return Optional.of(
            lines.stream().filter(line -> !line.own()).map(Line::transaction).toList());
      }
      LockSupport.parkNanos(
          TimeUnit.MILLISECONDS.toNanos(
              ThreadLocalRandom.current().nextLong(CACHE_MILLIS, 3 * CACHE_MILLIS)));
    }
    return Optional.empty();
  }

  /**
   * Identifies a running transaction by thread and start time, because its own id changes on its
   * first write.
   */
  private static Transaction transaction(long thread, String started, String id) {
    return thread == 0
        ? new Transaction(id, true, "prepared transaction " + id)
        : new Transaction(thread + " " + started, false, "connection " + thread);
  }

  private @Nullable String hiddenOnServer() {
    try {
      // Test the privilege on another table. Reading innodb_trx would delay the refresh of its
      // cache.
      connection.execute("SELECT 1 FROM information_schema.innodb_buffer_pool_stats");
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      return "the account lacks the PROCESS privilege, which shows the open transactions (to give it: GRANT PROCESS ON *.* TO the account)";
    }
    return new MySqlReplication(connection).mayBeReplica()
        ? "the source is a replica or a member of a cluster, which does not show the open transactions of the other servers"
        : null;
  }
}
