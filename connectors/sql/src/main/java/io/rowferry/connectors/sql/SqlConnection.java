package io.rowferry.connectors.sql;

import com.zaxxer.hikari.HikariDataSource;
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

/** One pooled connection, whose errors come out classified. */
public final class SqlConnection implements AutoCloseable {
  private final @Nullable HikariDataSource pool;
  private final DialectDataSource source;
  private final Connection pooled;
  private final Connection connection;
  private boolean spoiled;
  private boolean streaming;
  private boolean closed;
  private String bulkStatement = "";

  /** Reads one row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Work on the driver's own connection. */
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

  public SqlDialect dialect() {
    return source.dialect();
  }

  public boolean writes() {
    return source.writes();
  }

  /** Notes the statement that is about to read or write rows in bulk, and returns it. */
  public String bulk(String sql) {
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

  /** Runs a statement and returns its count of rows. Without parameters, its text is left alone. */
  public long execute(String sql, Object... parameters) {
    return run(
        sql,
        parameters,
        statement -> {
          OptionalLong rows = dialect().outcome(statement);
          return rows.isPresent() ? rows.getAsLong() : Math.max(0L, updateCount(statement));
        });
  }

  /** Runs a statement once for each list of parameters, in one round trip. */
  public void executeEach(String sql, List<List<Object>> rows) {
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

  /** Undoes some state of the session. If that fails, the connection is dropped instead. */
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

  /** The first column of each row, without its NULLs. */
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

  /** The cells of the query's first row, for a message. */
  public Optional<String> sample(String sql) {
    String cut = dialect().firstRow(sql);
    return call(
        c -> {
          try (Statement statement = c.createStatement()) {
            statement.setEscapeProcessing(false);
            if (cut.equals(sql)) {
              statement.setMaxRows(1);
            }
            ResultSet row = statement.executeQuery(cut);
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

  /** Hands the query's result, before its first row, to the mapper. */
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
   * While a result streams, the connection can only be dropped: closing would read it to its end.
   */
  public synchronized void streaming(boolean now) {
    streaming = now;
  }

  /** Keeps the connection out of the pool, since its state is no longer known. */
  public synchronized void spoil() {
    spoiled = true;
  }

  public synchronized void abort() {
    if (closed) {
      return;
    }
    spoiled = true;
    try {
      try {
        dialect().interrupt(connection, source.address());
      } finally {
        connection.abort(Runnable::run);
      }
    } catch (SQLException alreadyLost) {
      // A connection that cannot be reached has no statement left to stop.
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
      if (pool != null && !spoiled && !dialect().isFile()) {
        connection.rollback();
        pooled.close();
        return;
      }
      // The pool would close it on another thread, and its locks must be gone when this returns.
      try (connection) {
        // Some drivers commit when they are closed.
        if (!spoiled && !dialect().isFile() && !connection.getAutoCommit()) {
          connection.rollback();
        }
      }
    } catch (SQLException lost) {
      // The server undoes the transaction of a lost connection.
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

  private interface Outcome<T> {
    T of(Statement statement) throws SQLException;
  }

  private <T> T run(String sql, Object[] parameters, Outcome<T> outcome) {
    return call(
        c -> {
          if (parameters.length == 0) {
            try (Statement statement = c.createStatement()) {
              statement.setEscapeProcessing(false);
              statement.execute(sql);
              return outcome.of(statement);
            }
          }
          try (PreparedStatement statement = c.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setObject(i + 1, parameters[i]);
            }
            statement.execute();
            return outcome.of(statement);
          }
        });
  }
}
