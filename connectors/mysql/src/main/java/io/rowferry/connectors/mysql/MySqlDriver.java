package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreAddress;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What differs between the two drivers. The URL picks one, and either reaches either server. */
interface MySqlDriver {
  /** Null if the URL is not understood. */
  @Nullable Connection open(StoreAddress address, boolean writes) throws SQLException;

  long sessionId(Connection connection) throws SQLException;

  /** The fetch size that hands over each row as it comes. */
  int streamingFetchSize();

  /** Whether {@code getBytes} gives the server's own text of a number or a date. */
  boolean givesAnyCellAsBytes();

  /** Runs a LOAD DATA LOCAL with the stream as its file, and gives its count of rows. */
  long load(Statement statement, String sql, InputStream file) throws SQLException;
}
