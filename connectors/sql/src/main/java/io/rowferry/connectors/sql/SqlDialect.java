package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How to connect to one SQL engine, spell for it, and read its errors. */
public interface SqlDialect {
  String engine();

  /** A connection that is set up for reading or for writing, in auto-commit mode. */
  Connection connect(StoreAddress address, boolean writes) throws SQLException;

  /** Puts in force whatever settings the connection cannot keep between transactions. */
  default void beforeStatement(Connection connection) throws SQLException {}

  /** Whether other clients may get this session's backend once its transaction has ended. */
  default boolean isBehindPooler() {
    return false;
  }

  StoreException classify(SQLException failure);

  /** Stops the statement that runs on the connection. Called from another thread. */
  void interrupt(Connection connection, StoreAddress address) throws SQLException;

  /** Whether the database is a local file, which is never kept open between sessions. */
  default boolean isFile() {
    return false;
  }

  default boolean onOneHost() {
    return isFile();
  }

  /** Without them a database can only be read. */
  default boolean hasTransactions() {
    return true;
  }

  /**
   * Reads what is left of a statement's answer, where an error can come after a first result. Gives
   * its count of rows; empty where the first result is the whole answer.
   */
  default OptionalLong outcome(Statement statement) throws SQLException {
    return OptionalLong.empty();
  }

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** The query, cut to its first row; unchanged if the driver is to cut it. */
  default String firstRow(String query) {
    return query + " LIMIT 1";
  }

  default String remainder(String dividend, long divisor) {
    return dividend + " % " + divisor;
  }

  /** Whether a read that locks leaves alone the rows that it passes over, whatever its plan. */
  default boolean locksOnlyMatches() {
    return false;
  }

  /** Whether VALUES takes more than one row. */
  default boolean insertsManyRows() {
    return true;
  }

  default String qualified(TableName table) {
    return (table.schema().isEmpty() ? "" : quote(table.schema()) + ".") + quote(table.name());
  }

  default String list(List<String> names) {
    return names.stream().map(this::quote).collect(joining(", "));
  }

  /** Equality of each left column with its right one, in tables known by these names. */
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

  /** The address's parameters and credentials as driver properties, over some defaults. */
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

  /** A driver's message, with what the network said. */
  static String withCause(String message, IOException cause) {
    String said = cause instanceof UnknownHostException ? "unknown host" : cause.getMessage();
    return said == null ? message : message + " (" + said + ")";
  }

  /** Runs a new connection's settings, and closes it if one fails. */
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
}
