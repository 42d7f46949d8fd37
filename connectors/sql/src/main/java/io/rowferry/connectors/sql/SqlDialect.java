package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What differs between SQL engines: how to connect, how to write SQL, and how to classify errors.
 */
public interface SqlDialect {
  String engine();

  /** Opens a connection in auto-commit mode, set up for either reading or writing. */
  Connection connect(StoreAddress address, boolean writes) throws SQLException;

  /** Applies any settings that the connection cannot keep from one transaction to the next. */
  default void beforeStatement(Connection connection) throws SQLException {}

  /**
   * Called before each statement that is not a query, for an engine that locks for writes itself.
   */
  default void beforeWrite() {}

  /**
   * Whether a connection pooler may give this session's backend to another client after each
   * transaction.
   */
  default boolean isBehindPooler() {
    return false;
  }

  /** Refuses a server that is too old to take rows. A cutover may still open it, to fence it. */
  default void requireSink() {}

  StoreException classify(SQLException failure);

  /** Runs DDL. An engine in which readers queue behind waiting DDL uses {@link TableLockWaits}. */
  default void executeDdl(SqlConnection connection, String statement) {
    connection.execute(statement);
  }

  /** Cancels the statement that is running on the connection. Called from another thread. */
  void interrupt(Connection connection, StoreAddress address) throws SQLException;

  /** Whether the database is a local file. A file is never kept open between sessions. */
  default boolean isFile() {
    return false;
  }

  default boolean onOneHost() {
    return isFile();
  }

  /** A database without transactions can only be used as a source. */
  default boolean hasTransactions() {
    return true;
  }

  /**
   * Reads a statement's remaining results, for engines that can report an error after the first
   * one. Returns the number of affected rows, or empty if the engine never sends further results.
   */
  default OptionalLong drainResults(Statement statement) throws SQLException {
    return OptionalLong.empty();
  }

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /**
   * Limits the query to its first row. A dialect returns the query unchanged to have the driver
   * apply the limit.
   */
  default String firstRow(String query) {
    return query + " LIMIT 1";
  }

  default String remainder(String dividend, long divisor) {
    return dividend + " % " + divisor;
  }

  /**
   * Whether a locking read locks only the rows that match, and never the other rows that its plan
   * scans.
   */
  default boolean locksOnlyMatchingRows() {
    return false;
  }

  /** Whether a VALUES clause may list more than one row. */
  default boolean supportsMultiRowInsert() {
    return true;
  }

  default String qualified(TableName table) {
    return (table.schema().isEmpty() ? "" : quote(table.schema()) + ".") + quote(table.name());
  }

  default String list(List<String> names) {
    return names.stream().map(this::quote).collect(joining(", "));
  }

  /**
   * Returns a join condition that pairs the left and right columns, given the two tables' aliases.
   */
  default String matching(
      String left, List<String> leftColumns, String right, List<String> rightColumns) {
    return IntStream.range(0, leftColumns.size())
        .mapToObj(
            i ->
                left
                    + "."
                    + quote(leftColumns.get(i))
                    + " = "
                    + right
                    + "."
                    + quote(rightColumns.get(i)))
        .collect(joining(" AND "));
  }

  /** The names of the properties that a driver lists. The URL is only parsed. */
  static List<String> propertyNames(Driver driver, String url) {
    try {
      return Stream.of(driver.getPropertyInfo(url, new Properties()))
          .map(property -> property.name)
          .toList();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns driver properties: the defaults, overridden by the address's parameters and
   * credentials.
   */
  static Properties properties(StoreAddress address, Map<String, String> defaults) {
    Properties properties = new Properties();
    properties.putAll(defaults);
    properties.putAll(address.parameters());
    if (address.user() != null) {
      properties.put("user", address.user());
    }
    if (address.password() != null) {
      properties.put("password", address.password());
    }
    return properties;
  }

  /** Appends the underlying network error to a driver's message. */
  static String withCause(String message, IOException cause) {
    String detail = cause instanceof UnknownHostException ? "unknown host" : cause.getMessage();
    return detail == null ? message : message + " (" + detail + ")";
  }

  /**
   * Runs the setup statements on a new connection, and closes the connection if one of them fails.
   */
  static Connection setUp(@Nullable Connection connection, String... statements)
      throws SQLException {
    if (connection == null) {
      throw new SQLException("The driver does not understand the URL.");
    }
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** Whether the driver reported the failure with this vendor error code. */
  static boolean hasCode(StoreException failure, int code) {
    return failure.getCause() instanceof SQLException cause && cause.getErrorCode() == code;
  }
}
