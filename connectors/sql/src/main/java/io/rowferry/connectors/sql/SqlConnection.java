package io.rowferry.connectors.sql;

import com.zaxxer.hikari.HikariDataSource;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Wraps one JDBC connection, usually pooled, and turns its errors into classified {@link
 * StoreException}s.
 */
public final class SqlConnection implements AutoCloseable {
  private final @Nullable HikariDataSource pool;
  private final DialectDataSource source;
  private final Connection pooled;
  private final Connection connection;
  private boolean discard;
  private boolean streaming;
  private boolean closed;
  private String bulkStatement = "";

  /** Reads one row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Code that needs the driver's own JDBC connection. */
  public interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  SqlConnection(@Nullable HikariDataSource pool, DialectDataSource source) throws SQLException {
    this.pool = pool;
    this.source = source;
    if (pool == null) {
      pooled = source.getConnection();
      connection = pooled;
      connection.setAutoCommit(!dialect().hasTransactions());
    } else {
      pooled = pool.getConnection();
      connection = pooled.unwrap(Connection.class);
    }
  }

  /** Opens a connection that belongs to no pool. */
  public static SqlConnection open(SqlDialect dialect, StoreAddress address, boolean writes) {
    try {
      return new SqlConnection(null, new DialectDataSource(dialect, address, writes));
    } catch (SQLException e) {
      throw dialect.classify(e);
    }
  }

  public SqlDialect dialect() {
    return source.dialect();
  }

  public boolean writes() {
    return source.writes();
  }

  /** Remembers the statement that is about to read or write rows in bulk, and returns it. */
  public String recordBulkStatement(String sql) {
    bulkStatement = sql;
    return sql;
  }

  String bulkStatement() {
    return bulkStatement;
  }

  public <T> T call(Work<T> work) {
    return classified(
        c -> {
          dialect().beforeStatement(c);
          return work.on(c);
        });
  }

  private <T> T classified(Work<T> work) {
    try {
      return work.on(connection);
    } catch (SQLException e) {
      throw dialect().classify(e);
    }
  }

  /**
   * Runs a statement and returns the number of affected rows. If there are no parameters, the
   * driver does not interpret the statement's text.
   */
  public long execute(String sql, Object... parameters) {
    dialect().beforeWrite();
    return run(
        sql,
        parameters,
        statement -> {
          OptionalLong rows = dialect().drainResults(statement);
          return rows.isPresent() ? rows.getAsLong() : Math.max(0L, updateCount(statement));
        });
  }

  /** Runs a statement once for each list of parameters, in one round trip. */
  public void executeEach(String sql, List<List<Object>> rows) {
    dialect().beforeWrite();
    call(
        c -> {
          try (PreparedStatement statement = c.prepareStatement(sql)) {
            for (List<Object> row : rows) {
              for (int i = 0; i < row.size(); i++) {
                statement.setObject(i + 1, row.get(i));
              }
              statement.addBatch();
            }
            return statement.executeBatch();
          }
        });
  }

  /** Runs a statement that restores some session state. If it fails, the connection is aborted. */
  public void reset(String sql) {
    try {
      if (isIdle()) {
        execute(sql);
      }
    } catch (StoreException lost) {
      abort();
    }
  }

  public <T> List<T> query(String sql, RowMapper<T> mapper, Object... parameters) {
    return run(
        sql,
        parameters,
        statement -> {
          List<T> rows = new ArrayList<>();
          try (ResultSet result = statement.getResultSet()) {
            while (result.next()) {
              rows.add(mapper.map(result));
            }
          }
          return rows;
        });
  }

  /** Returns the first column of each row, omitting NULLs. */
  public List<String> texts(String sql, Object... parameters) {
    return query(sql, row -> Optional.ofNullable(row.getString(1)), parameters).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  public Optional<String> text(String sql, Object... parameters) {
    return texts(sql, parameters).stream().findFirst();
  }

  public long number(String sql, Object... parameters) {
    return query(sql, row -> row.getLong(1), parameters).get(0);
  }

  /** Returns the query's first row as comma-separated text, for use in a message. */
  public Optional<String> queryFirstRow(String sql) {
    String limited = dialect().firstRow(sql);
    return call(
        c -> {
          try (Statement statement = c.createStatement()) {
            statement.setEscapeProcessing(false);
            if (limited.equals(sql)) {
              statement.setMaxRows(1);
            }
            ResultSet row = statement.executeQuery(limited);
            if (!row.next()) {
              return Optional.empty();
            }
            StringJoiner cells = new StringJoiner(", ");
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
              cells.add(row.getString(column));
            }
            return Optional.of(cells.toString());
          }
        });
  }

  /** Passes the query's result set to the mapper, positioned before the first row. */
  public <T> T inspect(String sql, RowMapper<T> mapper) {
    return run(sql, new Object[0], statement -> mapper.map(statement.getResultSet()));
  }

  public void commit() {
    classified(
        c -> {
          c.commit();
          return true;
        });
  }

  public void rollback() {
    classified(
        c -> {
          c.rollback();
          return true;
        });
  }

  /**
   * Records whether a result is being streamed. If one is, {@link #close} aborts the connection,
   * because an orderly close would first read the rest of the result.
   */
  public synchronized void setStreaming(boolean now) {
    streaming = now;
  }

  /**
   * Keeps the connection from returning to the pool, because its session state is no longer known.
   */
  public synchronized void discardOnClose() {
    discard = true;
  }

  public synchronized void abort() {
    if (closed) {
      return;
    }
    discard = true;
    try {
      try {
        dialect().interrupt(connection, source.address());
      } finally {
        connection.abort(Runnable::run);
      }
    } catch (SQLException alreadyLost) {
      // The connection is already lost, so there is no statement left to cancel.
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    if (streaming) {
      abort();
    }
    closed = true;
    try {
      if (pool != null && !discard && !dialect().isFile()) {
        connection.rollback();
        pooled.close();
        return;
      }
      // Close it here. The pool would do so on another thread, but its locks must be released
      // before this method returns.
      try (connection) {
        // Some drivers commit when they are closed.
        if (!discard && !dialect().isFile() && !connection.getAutoCommit()) {
          connection.rollback();
        }
      }
    } catch (SQLException lost) {
      // The server rolls back the transaction of a lost connection.
    }
    if (pool != null) {
      pool.evictConnection(pooled);
    }
  }

  private synchronized boolean isIdle() {
    return !closed && !streaming;
  }

  private static long updateCount(Statement statement) throws SQLException {
    try {
      return statement.getLargeUpdateCount();
    } catch (UnsupportedOperationException | SQLFeatureNotSupportedException beforeJdbc42) {
      return statement.getUpdateCount();
    }
  }

  private interface ResultReader<T> {
    T of(Statement statement) throws SQLException;
  }

  private <T> T run(String sql, Object[] parameters, ResultReader<T> reader) {
    return call(
        c -> {
          if (parameters.length == 0) {
            try (Statement statement = c.createStatement()) {
              statement.setEscapeProcessing(false);
              statement.execute(sql);
              return reader.of(statement);
            }
          }
          try (PreparedStatement statement = c.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setObject(i + 1, parameters[i]);
            }
            statement.execute();
            return reader.of(statement);
          }
        });
  }
}
