package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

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
 * The settings under which one store's statements run.
 *
 * <p>A direct connection gets them once. A pooler such as PgBouncer may run each transaction on
 * another backend, and lend that backend to other clients in between. There, every transaction sets
 * them for itself, and no prepared statement is kept.
 */
final class SessionSettings {
  private record Setting(String name, String value) {}

  /** Every setting that changes how a value is written, or that would end a long statement. */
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
          new Setting("lock_timeout", "60s"),
          new Setting("row_security", "off"),
          new Setting("jit", "off"));

  private static final Setting NO_TRIGGERS = new Setting("session_replication_role", "replica");

  /** What each transaction runs first. Null until a connection has gone through a pooler. */
  private volatile @Nullable String preamble;

  /** Sets up a new connection, which is in auto-commit mode. */
  void setUp(Connection connection, boolean writes) throws SQLException {
    BaseConnection driver = connection.unwrap(BaseConnection.class);
    int threshold = driver.getPrepareThreshold();
    driver.setPrepareThreshold(0);

    String isolation = writes ? "read committed" : "repeatable read";
    List<Setting> session = new ArrayList<>(COMMON);
    session.add(new Setting("default_transaction_isolation", isolation));
    if (!writes) {
      session.add(new Setting("default_transaction_read_only", "on"));
    }
    boolean pooled = setUnlessPooled(driver, session);
    boolean suppresses = writes && suppressTriggers(driver);
    if (pooled) {
      preamble =
          "SET TRANSACTION ISOLATION LEVEL "
              + isolation
              + (writes ? "" : ", READ ONLY")
              + COMMON.stream().map(SessionSettings::local).collect(joining())
              + (suppresses ? local(NO_TRIGGERS) : "");
    } else {
      driver.setPrepareThreshold(threshold);
    }
  }

  /** Behind a pooler, opens the next transaction with the settings, unless one is open. */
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

  private static boolean suppressTriggers(BaseConnection driver) throws SQLException {
    try {
      setUnlessPooled(driver, List.of(NO_TRIGGERS));
      return true;
    } catch (SQLException e) {
      // Without the privilege, triggers and foreign keys stay at work, and analysis allows for it.
      if (PostgresDialect.DENIED.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Returns whether there is a pooler, in which case the settings end with this statement. A pooler
   * greets its client with a process id of its own making, since no backend belongs to that client.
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
