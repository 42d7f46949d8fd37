package io.rowferry.connectors.duckdb;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBDriver;

/**
 * Opens a file after a crash that DuckDB does not recover from by itself. If the write-ahead log
 * alters a table whose definition calls a function, DuckDB can replay it only into a file that is
 * attached to another database.
 */
final class DuckDbRecovery {
  private DuckDbRecovery() {}

  static boolean canRepair(SQLException failure) {
    return String.valueOf(failure.getMessage())
        .matches("(?s).*Failure while replaying WAL.*no default database set.*");
  }

  static void replayLog(Path file) throws SQLException {
    Properties properties = new Properties();
    properties.put("autoinstall_known_extensions", "false");
    try (Connection memory = new DuckDBDriver().connect(DuckDbSettings.URL_PREFIX, properties);
        Statement statement = memory.createStatement()) {
      statement.execute("ATTACH '" + file.toString().replace("'", "''") + "' AS crashed");
      statement.execute("CHECKPOINT crashed");
    }
  }
}
