package io.rowferry.connectors.sqlserver;

import static java.util.stream.Collectors.joining;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlDialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.stream.Stream;

final class SqlServerDialect implements SqlDialect {
  /**
   * Sets every option that the server's {@code user options} could change. NOCOUNT would hide row
   * counts, and without ANSI_WARNINGS overlong text is truncated. The lock timeout is long because
   * another chunk's row locks may have escalated to a table lock.
   */
  static final String SETTINGS =
      Stream.of(
              "ANSI_NULLS ON",
              "ANSI_NULL_DFLT_ON ON",
              "ANSI_PADDING ON",
              "ANSI_WARNINGS ON",
              "ARITHABORT ON",
              "CONCAT_NULL_YIELDS_NULL ON",
              "QUOTED_IDENTIFIER ON",
              "NOCOUNT OFF",
              "NUMERIC_ROUNDABORT OFF",
              "XACT_ABORT OFF",
              "ROWCOUNT 0",
              "TEXTSIZE 2147483647",
              "LOCK_TIMEOUT 600000")
          .collect(joining("; SET ", "SET ", ""));

  private static final Map<String, String> DEFAULTS =
      Map.of("applicationName", "Rowferry", "loginTimeout", "8");

  /**
   * Properties that the user cannot override. If the driver reconnected by itself, the session
   * would continue without its locks.
   */
  private static final Map<String, String> FIXED =
      Map.of(
          "connectRetryCount", "0",
          "sendStringParametersAsUnicode", "true",
          "responseBuffering", "adaptive",
          "selectMethod", "direct",
          "cacheBulkCopyMetadata", "false",
          "xopenStates", "false");

  @Override
  public String engine() {
    return "sqlserver";
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    Properties properties = SqlDialect.properties(address, Map.of());
    // Apply a default only if the user did not set it. A property would override the URL, and the
    // driver ignores the case of names.
    String given = address.url() + " " + address.parameters().keySet();
    DEFAULTS.forEach(
        (name, value) -> {
          if (!SqlText.mentions(given, name)) {
            properties.put(name, value);
          }
        });
    properties
        .keySet()
        .removeIf(name -> FIXED.keySet().stream().anyMatch(name.toString()::equalsIgnoreCase));
    properties.putAll(FIXED);
    Connection connection = new SQLServerDriver().connect(address.url(), properties);
    return writes
        ? SqlDialect.setUp(connection, SETTINGS)
        : SqlDialect.setUp(
            connection,
            SETTINGS,
            "IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1) SET TRANSACTION ISOLATION LEVEL SNAPSHOT");
  }

  @Override
  public StoreException classify(SQLException failure) {
    return SqlServerErrors.classify(failure);
  }

  /**
   * Does nothing. The server cancels the statement when its connection closes, which needs no
   * permission.
   */
  @Override
  public void interrupt(Connection connection, StoreAddress address) {}

  /**
   * An error in a trigger, or in a later statement of a batch, is reported only after all earlier
   * results have been read.
   */
  @Override
  public OptionalLong drainResults(Statement statement) throws SQLException {
    long rows = 0;
    while (true) {
      ResultSet result = statement.getResultSet();
      if (result != null) {
        while (result.next()) {}
      } else if (statement.getLargeUpdateCount() >= 0) {
        rows = statement.getLargeUpdateCount();
      } else {
        return OptionalLong.of(rows);
      }
      statement.getMoreResults();
    }
  }

  @Override
  public String quote(String name) {
    return '[' + name.replace("]", "]]") + ']';
  }

  /**
   * Doubles a backslash and line break that occur together, because the server removes such a pair
   * from a literal.
   */
  @Override
  public String literal(String text) {
    return "N"
        + SqlDialect.super.literal(
            text.replace("\\\n", "\\\\\n\n").replace("\\\r\n", "\\\\\r\n\r\n"));
  }

  @Override
  public String firstRow(String query) {
    return query.replaceFirst("^SELECT ", "SELECT TOP 1 ");
  }
}
