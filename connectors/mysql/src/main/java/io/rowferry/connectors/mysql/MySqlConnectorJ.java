package io.rowferry.connectors.mysql;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sql.SqlDialect;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Adapts MySQL Connector/J, the driver for {@code jdbc:mysql:} URLs. */
final class MySqlConnectorJ implements MySqlDriver {
  /**
   * Properties that the user cannot override. With {@code allowLoadLocalInfile} on, a hostile
   * server could request any local file in reply to any statement. Allowing only a folder that does
   * not exist still advertises LOAD DATA LOCAL support, but exposes no file. {@link #load} turns
   * the setting on only while its own stream replaces the file.
   */
  private static final Map<String, String> FIXED =
      Map.of(
          "allowLoadLocalInfile", "false",
          "allowUrlInLocalInfile", "false",
          "allowLoadLocalInfileInPath", "/dev/null/none",
          "characterEncoding", "UTF-8",
          "characterSetResults", "UTF-8",
          "tinyInt1isBit", "false",
          "useAffectedRows", "false",
          "useServerPrepStmts", "false",
          "useCursorFetch", "false",
          "netTimeoutForStreamingResults", "0");

  @Override
  public @Nullable Connection open(StoreAddress address, boolean writes) throws SQLException {
    Properties properties =
        SqlDialect.properties(
            address,
            Map.of(
                "connectTimeout",
                "4000",
                "rewriteBatchedStatements",
                "true",
                "useLocalSessionState",
                "true"));
    properties.putAll(FIXED);
    // Only socketTimeout limits the wait for the server's greeting. It is removed after sign-in,
    // because a statement may take any length of time.
    boolean forSignInOnly =
        !address.url().contains("socketTimeout=")
            && properties.putIfAbsent("socketTimeout", "8000") == null;
    Connection connection = new NonRegisteringDriver().connect(address.url(), properties);
    if (connection != null && forSignInOnly) {
      connection.setNetworkTimeout(Runnable::run, 0);
    }
    return connection;
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return connection.unwrap(JdbcConnection.class).getSession().getThreadId();
  }

  @Override
  public int streamingFetchSize() {
    return Integer.MIN_VALUE;
  }

  @Override
  public boolean returnsAllTypesAsBytes() {
    return true;
  }

  @Override
  public long load(Statement statement, String sql, InputStream file) throws SQLException {
    RuntimeProperty<Boolean> allowed =
        statement
            .getConnection()
            .unwrap(JdbcConnection.class)
            .getPropertySet()
            .getBooleanProperty(PropertyKey.allowLoadLocalInfile);
    statement.unwrap(JdbcStatement.class).setLocalInfileInputStream(file);
    allowed.setValue(true);
    try {
      return statement.executeLargeUpdate(sql);
    } finally {
      allowed.setValue(false);
    }
  }
}
