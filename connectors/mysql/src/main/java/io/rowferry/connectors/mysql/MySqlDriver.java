package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreAddress;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the MySQL and MariaDB drivers. The URL selects the driver, and either driver
 * works with either server.
 */
interface MySqlDriver {
  /** Returns null if the driver does not accept the URL. */
  @Nullable Connection open(StoreAddress address, boolean writes) throws SQLException;

  long sessionId(Connection connection) throws SQLException;

  /** Returns the fetch size that makes the driver stream rows as they arrive. */
  int streamingFetchSize();

  /** Whether {@code getBytes} returns the server's own text for a number or a date. */
  boolean returnsAllTypesAsBytes();

  /**
   * Runs LOAD DATA LOCAL with the stream in place of the file, and returns the number of rows
   * loaded.
   */
  long load(Statement statement, String sql, InputStream file) throws SQLException;
}
