package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.sql.SerializableReads;
import io.rowferry.connectors.sql.SqlConnection;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

/**
 * Reads the source in a SERIALIZABLE transaction, if the driver reports that the database supports
 * one.
 */
final class JdbcReads extends SerializableReads {
  JdbcReads(SqlConnection connection) {
    super(connection);
  }

  boolean areSupported() {
    return connection.dialect().hasTransactions()
        && connection.call(
            jdbc ->
                jdbc.getMetaData()
                    .supportsTransactionIsolationLevel(Connection.TRANSACTION_SERIALIZABLE));
  }

  @Override
  public Optional<String> obstacle(SnapshotScope scope, List<Selection> selections) {
    return areSupported()
        ? Optional.empty()
        : Optional.of("The database has no serializable transactions.");
  }
}
