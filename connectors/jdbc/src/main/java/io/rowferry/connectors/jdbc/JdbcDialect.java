package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlDialect;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.Map;
import java.util.Properties;

/**
 * The dialect for an unknown database. It writes standard SQL and classifies errors by SQLSTATE.
 */
record JdbcDialect(Driver driver, DatabaseInfo databaseInfo) implements SqlDialect {
  static JdbcDialect of(StoreAddress address) {
    try {
      Driver driver = DriverLoader.of(address);
      try (Connection connection = open(driver, address)) {
        return new JdbcDialect(driver, DatabaseInfo.of(connection, address.url()));
      }
    } catch (SQLException e) {
      throw classified(e);
    }
  }

  @Override
  public String engine() {
    return "jdbc " + databaseInfo.product();
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    Connection connection = open(driver, address);
    // Ledger reads must see what other sessions have committed.
    if (writes
        && connection.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED
        && connection
            .getMetaData()
            .supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_COMMITTED)) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    return AbortableConnection.around(connection);
  }

  @Override
  public StoreException classify(SQLException failure) {
    return classified(failure);
  }

  /**
   * Does nothing, because {@link AbortableConnection} cancels the statement when the connection is
   * aborted.
   */
  @Override
  public void interrupt(Connection connection, StoreAddress address) {}

  @Override
  public boolean onOneHost() {
    return databaseInfo.embedded();
  }

  @Override
  public boolean hasTransactions() {
    return databaseInfo.transactions();
  }

  @Override
  public String quote(String name) {
    String quote = databaseInfo.quote();
    if (quote.isEmpty() && !name.matches("[A-Za-z_]\\w*")) {
      throw StoreException.permanent(
          databaseInfo.product() + " cannot quote the name " + name + ".");
    }
    return quote.isEmpty() ? name : quote + name.replace(quote, quote + quote) + quote;
  }

  /**
   * Leaves the limit to {@code setMaxRows}, because no row-limiting clause works in every database.
   */
  @Override
  public String firstRow(String query) {
    return query;
  }

  private static Connection open(Driver driver, StoreAddress address) throws SQLException {
    Properties properties = SqlDialect.properties(address, Map.of());
    properties.remove(DriverLoader.PARAMETER);
    return SqlDialect.setUp(driver.connect(address.url(), properties));
  }

  private static StoreException classified(SQLException failure) {
    // A batch exception only says that some row failed. The next exception has the cause.
    SQLException cause =
        failure instanceof BatchUpdateException
            ? requireNonNullElse(failure.getNextException(), failure)
            : failure;
    String state = requireNonNullElse(cause.getSQLState(), "");
    StoreException.Kind kind;
    if (state.matches("2[23].*")) {
      kind = StoreException.Kind.BAD_ROW;
    } else if (state.matches("4250[0-2]")) {
      kind = StoreException.Kind.DENIED;
    } else if (state.matches("28.*|08004")) {
      kind = StoreException.Kind.PERMANENT;
    } else if (state.matches("(08|40|HYT).*|5701[14]|57033")
        || cause instanceof SQLTransientException
        || cause instanceof SQLRecoverableException
        || cause instanceof SQLNonTransientConnectionException) {
      kind = StoreException.Kind.TRANSIENT;
    } else {
      kind = StoreException.Kind.PERMANENT;
    }
    return new StoreException(
        kind, String.valueOf(cause.getMessage()).replaceAll("\\s*\\R\\s*", " "), null, failure);
  }
}
