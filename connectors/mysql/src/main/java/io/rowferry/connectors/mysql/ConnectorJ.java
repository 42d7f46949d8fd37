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

/** MySQL's own driver, for {@code jdbc:mysql:}. */
final class ConnectorJ implements MySqlDriver {
  /**
   * With {@code allowLoadLocalInfile} on, a hostile server could ask for any file in answer to any
   * statement. A folder that does not exist announces the ability and gives nothing away; the
   * loader switches the setting on only while its own stream stands in for the file.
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
    // Only this bounds the wait for the server's greeting; a statement may take any time.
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
  public boolean givesAnyCellAsBytes() {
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
