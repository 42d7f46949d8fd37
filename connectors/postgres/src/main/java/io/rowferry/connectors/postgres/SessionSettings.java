package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.change.WriteFence;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * Applies the session settings that Rowferry's statements depend on.
 *
 * <p>A direct connection is set up once. A pooler such as PgBouncer may run each transaction on a
 * different backend, and lend that backend to other clients in between. Behind a pooler, each
 * transaction therefore applies the settings locally, and no prepared statements are kept.
 */
final class SessionSettings {
  static final String LOCK_TIMEOUT = "60s";

  private record Setting(String name, String value) {}

  /** Every setting that affects how a value is formatted, or that could cancel a long statement. */
  private static final List<Setting> COMMON =
      List.of(
          new Setting("TimeZone", "UTC"),
          new Setting("DateStyle", "ISO, YMD"),
          new Setting("IntervalStyle", "postgres"),
          new Setting("extra_float_digits", "3"),
          new Setting("bytea_output", "hex"),
          new Setting("lc_monetary", "C"),
          new Setting("xmloption", "content"),
          new Setting("standard_conforming_strings", "on"),
          new Setting("statement_timeout", "0"),
          new Setting("idle_in_transaction_session_timeout", "0"),
          new Setting("lock_timeout", LOCK_TIMEOUT),
          new Setting("row_security", "off"),
          new Setting("jit", "off"));

  private static final Setting NO_TRIGGERS = new Setting("session_replication_role", "replica");

  /**
   * The SQL that starts each transaction behind a pooler. Null until a pooler has been detected.
   */
  private volatile @Nullable String preamble;

  /**
   * Sets up a new connection, which is in auto-commit mode.
   *
   * @param fence the name of the fence that its writes pass, if any
   */
  void setUp(Connection connection, boolean writes, @Nullable String fence) throws SQLException {
    BaseConnection driver = connection.unwrap(BaseConnection.class);
    int threshold = driver.getPrepareThreshold();
    driver.setPrepareThreshold(0);

    String isolation = writes ? "read committed" : "repeatable read";
    List<Setting> common = common(PostgresVersion.major(connection));
    List<Setting> session = new ArrayList<>(common);
    session.add(new Setting("default_transaction_isolation", isolation));
    if (!writes) {
      session.add(new Setting("default_transaction_read_only", "on"));
    }
    boolean pooled = setUnlessPooled(driver, session);
    boolean triggersDisabled = writes && disableTriggers(driver);
    if (pooled) {
      preamble =
          "SET TRANSACTION ISOLATION LEVEL "
              + isolation
              + (writes ? "" : ", READ ONLY")
              + common.stream().map(SessionSettings::local).collect(joining())
              + (triggersDisabled ? local(NO_TRIGGERS) : "")
              + (fence == null
                  ? ""
                  : local(new Setting(WriteFence.PASS, driver.escapeString(fence))));
    } else {
      driver.setPrepareThreshold(threshold);
    }
  }

  /**
   * Behind a pooler, starts a transaction with the settings applied, unless one is already open.
   */
  void begin(Connection connection) throws SQLException {
    String sql = preamble;
    if (sql != null
        && !connection.getAutoCommit()
        && connection.unwrap(BaseConnection.class).getTransactionState() == TransactionState.IDLE) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  boolean isPooled() {
    return preamble != null;
  }

  private static List<Setting> common(int version) {
    List<Setting> settings = new ArrayList<>(COMMON);
    if (version >= 14) {
      settings.add(new Setting("idle_session_timeout", "0"));
    }
    if (version >= 17) {
      settings.add(new Setting("transaction_timeout", "0"));
    }
    return settings;
  }

  private static boolean disableTriggers(BaseConnection driver) throws SQLException {
    try {
      setUnlessPooled(driver, List.of(NO_TRIGGERS));
      return true;
    } catch (SQLException e) {
      // Without the privilege, triggers and foreign keys stay enabled. The run's plan takes that
      // into account.
      if (PostgresDialect.DENIED.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Applies the settings and returns whether there is a pooler. Behind a pooler they last only for
   * this statement. A pooler is recognized by the process id it reports on connecting: it invents
   * one, because no backend belongs to the client.
   */
  private static boolean setUnlessPooled(BaseConnection driver, List<Setting> settings)
      throws SQLException {
    String sql =
        "SELECT pooled"
            + settings.stream()
                .map(one -> ", set_config('" + one.name() + "', '" + one.value() + "', pooled)")
                .collect(joining())
            + " FROM (SELECT pg_backend_pid() <> "
            + driver.getBackendPID()
            + ") session(pooled)";
    try (Statement statement = driver.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getBoolean(1);
    }
  }

  /** Unlike {@code set_config}, SET takes no snapshot, so the transaction can still import one. */
  private static String local(Setting setting) {
    return "; SET LOCAL " + setting.name() + " = '" + setting.value() + "'";
  }
}
