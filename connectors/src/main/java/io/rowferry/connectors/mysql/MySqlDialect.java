package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.rowferry.connectors.Address;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.Dialect;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

final class MySqlDialect implements Dialect {
  private static final Pattern COLUMN = Pattern.compile("(?i)column '(.+?)'");
  private static final Set<Integer> PASSING =
      Set.of(1040, 1053, 1203, 1205, 1213, 1317, 1412, 1927, 2006, 2013, 3058, 3572, 4031);
  private static final Set<Integer> BAD_ROW =
      Set.of(1264, 1265, 1292, 1300, 1366, 1406, 1416, 1644, 3140, 3819);
  private static final Set<Integer> DENIED = Set.of(1142, 1143, 1227);

  /** Dates that no calendar has are let through here, and judged value by value before. */
  private static final String SETTINGS =
      "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION',"
          + " net_read_timeout = 3600, net_write_timeout = 3600, max_execution_time = 0, lock_wait_timeout = 60, sql_select_limit = DEFAULT,"
          + " sql_safe_updates = 0, sql_quote_show_create = 1, max_sort_length = 8192, information_schema_stats_expiry = 0";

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
  public String engine() {
    return "mysql";
  }

  @Override
  public Connection connect(Address address, boolean writes) throws SQLException {
    return writes
        ? Dialect.setUp(
            open(address),
            SETTINGS + ", foreign_key_checks = 0, explicit_defaults_for_timestamp = 1",
            "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
        : Dialect.setUp(
            open(address),
            SETTINGS,
            "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
  }

  @Override
  public StoreException classify(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    String message = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    if (failure.getCause() != null && failure.getCause().getCause() instanceof IOException cause) {
      message = Dialect.withCause(message, cause);
    }
    int code = failure.getErrorCode();
    StoreException.Kind kind = StoreException.Kind.PERMANENT;
    // The driver reports a connection that was killed or aborted in several ways, all without a
    // code.
    if (PASSING.contains(code)
        || state.matches("08(?!004).*|40.*")
        || (code == 0 && message.matches("(?i).*(closed|connection).*"))) {
      kind = StoreException.Kind.TRANSIENT;
    } else if (BAD_ROW.contains(code) || state.matches("2[23].*")) {
      kind = StoreException.Kind.BAD_ROW;
    } else if (DENIED.contains(code)) {
      kind = StoreException.Kind.DENIED;
    }
    return new StoreException(kind, message, column(message), failure);
  }

  @Override
  public void interrupt(Connection connection, Address address) throws SQLException {
    long id = connection.unwrap(JdbcConnection.class).getSession().getThreadId();
    Dialect.setUp(open(address), "KILL " + id).close();
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String literal(String text) {
    return Dialect.super.literal(text.replace("\\", "\\\\"));
  }

  static @Nullable String column(String message) {
    Matcher matcher = COLUMN.matcher(message);
    return matcher.find() ? matcher.group(1) : null;
  }

  private static @Nullable Connection open(Address address) throws SQLException {
    Properties properties =
        Dialect.properties(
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
}
