package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** Reads the messages of a COPY TO STDOUT. The server sends one for each row. */
final class CopyMessages {
  private final SqlConnection connection;
  private final CopyOut copy;
  private boolean ended;

  CopyMessages(SqlConnection connection, CopyOut copy) {
    this.connection = connection;
    this.copy = copy;
    connection.setStreaming(true);
  }

  byte @Nullable [] next() {
    try {
      byte[] message = ended ? null : copy.readFromCopy();
      if (message == null) {
        ended = true;
        connection.setStreaming(false);
      }
      return message;
    } catch (SQLException e) {
      throw connection.dialect().classify(e);
    }
  }
}
