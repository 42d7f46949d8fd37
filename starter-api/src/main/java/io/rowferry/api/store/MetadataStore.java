package io.rowferry.api.store;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import io.rowferry.api.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The API's own database. Write transactions run one at a time, also across API replicas, so what
 * one reads stays true until it commits.
 */
public final class MetadataStore implements AutoCloseable {
  private static final long LOCK_TIMEOUT_SECONDS = 20;

  private final HikariDataSource source;
  private final JdbcTemplate jdbc;
  private final TransactionTemplate transactions;

  /** Queues this process's writers, which would otherwise sleep and poll for SQLite's lock. */
  private final ReentrantLock writeLock = new ReentrantLock(true);

  MetadataStore(HikariDataSource source) {
    this.source = source;
    jdbc = new JdbcTemplate(source);
    jdbc.setFetchSize(500);
    transactions = new TransactionTemplate(new JdbcTransactionManager(source));
    jdbc.update(
        "UPDATE meta SET store_id = ? WHERE store_id IS NULL", UUID.randomUUID().toString());
  }

  /** Tells this store's schedules from another installation's. {@code move-store} preserves it. */
  public String id() {
    return texts("SELECT store_id FROM meta").get(0);
  }

  /** False once it has been moved. */
  public boolean isOpen() {
    return exists("SELECT 1 FROM meta WHERE state = 'open'");
  }

  /** Runs the work in a transaction, or in this thread's current one. */
  public <T> T write(Supplier<T> work) {
    if (writeLock.isHeldByCurrentThread()) {
      return work.get();
    }
    if (!Uninterruptibles.tryLockUninterruptibly(
        writeLock, LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      throw new CannotAcquireLockException("Earlier writes are still waiting.");
    }
    try {
      return requireNonNull(
          transactions.execute(
              unused -> {
                if (jdbc.update("UPDATE meta SET state = state WHERE state = 'open'") == 0) {
                  throw new Problem(HttpStatus.SERVICE_UNAVAILABLE, MoveStore.MOVED);
                }
                return work.get();
              }));
    } finally {
      writeLock.unlock();
    }
  }

  public void change(Runnable work) {
    write(
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns how many rows it changed. */
  public int update(String sql, @Nullable Object... values) {
    return write(() -> jdbc.update(sql, storable(values)));
  }

  public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return jdbc.query(sql, mapper, storable(values));
  }

  public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return query(sql + " LIMIT 1", mapper, values).stream().findFirst();
  }

  public List<String> texts(String sql, @Nullable Object... values) {
    return query(sql, (row, number) -> row.getString(1), values);
  }

  public boolean exists(String sql, @Nullable Object... values) {
    return first(sql, (row, number) -> true, values).isPresent();
  }

  void each(String sql, RowCallbackHandler handler) {
    jdbc.query(sql, handler);
  }

  @Override
  public void close() {
    source.close();
  }

  /** PostgreSQL's text cannot hold NUL. JSON documents escape it, so they lose nothing. */
  private static @Nullable Object[] storable(@Nullable Object[] values) {
    return Arrays.stream(values)
        .map(value -> value instanceof String text ? text.replace('\0', '\uFFFD') : value)
        .toArray();
  }
}
