package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** The messages of a COPY TO STDOUT: one for each row. */
final class CopyMessages {
  private final SqlConnection link;
  private final CopyOut copy;
  private boolean ended;

  CopyMessages(SqlConnection link, CopyOut copy) {
    this.link = link;
    this.copy = copy;
    link.streaming(true);
  }

  byte @Nullable [] next() {
    try {
      byte[] message = ended ? null : copy.readFromCopy();
      if (message == null) {
        ended = true;
        link.streaming(false);
      }
      return message;
    } catch (SQLException e) {
      throw link.dialect().classify(e);
    }
  }
}
