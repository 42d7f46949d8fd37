package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sql.SqlDialect;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/**
 * Adapts MariaDB Connector/J, the driver for {@code jdbc:mariadb:} URLs. This driver sends a server
 * only the file that the running statement names.
 */
final class MariaDbDriver implements MySqlDriver {
  @Override
  public @Nullable Connection open(StoreAddress address, boolean writes) throws SQLException {
    Configuration given =
        Configuration.parse(
            address.url(), SqlDialect.properties(address, Map.of("connectTimeout", "8000")));
    // Change the parsed configuration, because options in the URL would override properties.
    return given == null
        ? null
        : Driver.connect(
            given.toBuilder()
                .allowLocalInfile(writes)
                .tinyInt1isBit(false)
                .useAffectedRows(false)
                .useServerPrepStmts(false)
                .dumpQueriesOnException(false)
                .build());
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return connection.unwrap(org.mariadb.jdbc.Connection.class).getThreadId();
  }

  @Override
  public int streamingFetchSize() {
    return 1;
  }

  @Override
  public boolean returnsAllTypesAsBytes() {
    return false;
  }

  @Override
  public long load(Statement statement, String sql, InputStream file) throws SQLException {
    statement.unwrap(org.mariadb.jdbc.Statement.class).setLocalInfileInputStream(file);
    return statement.executeLargeUpdate(sql);
  }
}
