package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.sql.SerializableReads;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.Optional;

/**
 * Reads the source in one transaction, at SNAPSHOT isolation if the database allows it and
 * otherwise SERIALIZABLE.
 */
final class SqlServerReads extends SerializableReads {
  SqlServerReads(SqlConnection connection) {
    super(connection);
  }

  boolean hasSnapshotIsolation() {
    return connection
        .text("SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1")
        .isPresent();
  }

  @Override
  public Optional<String> blocksWriters(SnapshotScope scope) {
    return hasSnapshotIsolation()
        ? Optional.empty()
        : Optional.of(
            "The database does not allow snapshot isolation. To allow it, run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON.");
  }

  @Override
  public void begin(SnapshotScope scope) {
    if (hasSnapshotIsolation()) {
      connection.rollback();
      connection.execute("SET TRANSACTION ISOLATION LEVEL SNAPSHOT");
    } else {
      super.begin(scope);
    }
  }
}
