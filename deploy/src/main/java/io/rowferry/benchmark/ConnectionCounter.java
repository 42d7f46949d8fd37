package io.rowferry.benchmark;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Watches, 50 times a second, how many of Rowferry's connections a PostgreSQL database has. */
final class ConnectionCounter implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final String COUNT =
      "SELECT count(*), count(*) FILTER (WHERE state = 'active' AND query LIKE 'COPY%') FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowferry' AND backend_type = 'client backend'";

  private final AtomicInteger open = new AtomicInteger();
  private final AtomicInteger copying = new AtomicInteger();
  private final CompletableFuture<Void> watcher;
  private volatile boolean closed;

  ConnectionCounter(Database database) {
    watcher = CompletableFuture.runAsync(() -> watch(database), work -> new Thread(work).start());
  }

  int maxOpen() {
    return open.get();
  }

  int maxCopying() {
    return copying.get();
  }

  private void watch(Database database) {
    try (Connection connection = database.connect();
        PreparedStatement count = connection.prepareStatement(COUNT)) {
      while (!closed) {
        try (ResultSet row = count.executeQuery()) {
          row.next();
          open.accumulateAndGet(row.getInt(1), Math::max);
          copying.accumulateAndGet(row.getInt(2), Math::max);
        }
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      }
    } catch (SQLException e) {
      throw new CommandFailure("The server's sessions cannot be counted: " + e.getMessage());
    }
  }

  @Override
  public void close() {
    closed = true;
    watcher.join();
  }
}
