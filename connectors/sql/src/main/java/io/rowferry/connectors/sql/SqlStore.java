package io.rowferry.connectors.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import io.rowferry.connectors.Session;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The connections to one database: pooled or, under a cap, each for one session. */
public final class SqlStore<S extends Session> implements Store<S> {
  /**
   * The window and the workers' slots bound the sessions; the pool must never be the one to wait.
   */
  private static final int MOST_CONNECTIONS = 1024;

  private final DialectDataSource source;
  private final Function<SqlConnection, S> sessions;
  private final @Nullable HikariDataSource pool;

  /** Connects at once, so that a wrong address fails here and with its own cause. */
  public SqlStore(
      SqlDialect dialect,
      StoreAddress address,
      boolean writes,
      Function<SqlConnection, S> sessions) {
    this.source = new DialectDataSource(dialect, address, writes);
    this.sessions = sessions;
    pool = address.capped() ? null : pool(source);
    if (pool == null) {
      session().close();
    }
  }

  private static HikariDataSource pool(DialectDataSource source) {
    SqlDialect dialect = source.dialect();
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setAutoCommit(!dialect.hasTransactions());
    config.setMaximumPoolSize(MOST_CONNECTIONS);
    config.setMinimumIdle(1);
    config.setIdleTimeout(10_000);
    config.setConnectionTimeout(10_000);
    try {
      HikariDataSource pool = new HikariDataSource(config);
      // Only now: with a minimum of 0, the pool would throw its first connection away.
      pool.setMinimumIdle(0);
      return pool;
    } catch (PoolInitializationException e) {
      throw e.getCause() instanceof SQLException cause ? dialect.classify(cause) : e;
    }
  }

  @Override
  public String engine() {
    return source.dialect().engine();
  }

  @Override
  public boolean onOneHost() {
    return source.dialect().onOneHost();
  }

  @Override
  public S session() {
    try {
      return sessions.apply(new SqlConnection(pool, source));
    } catch (SQLTransientConnectionException e) {
      throw e.getCause() instanceof SQLException cause
          ? source.dialect().classify(cause)
          : StoreException.retryable("No connection within 10 seconds.");
    } catch (SQLException e) {
      throw source.dialect().classify(e);
    }
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.close();
    }
  }
}
