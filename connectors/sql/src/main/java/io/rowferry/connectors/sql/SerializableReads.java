package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.SnapshotScope;
import java.sql.Connection;

/** One transaction at the standard's strictest isolation. */
public class SerializableReads implements ReadTransactions {
  protected final SqlConnection link;

  public SerializableReads(SqlConnection link) {
    this.link = link;
  }

  @Override
  public void begin(SnapshotScope scope) {
    link.spoil();
    link.rollback();
    link.call(
        connection -> {
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          return true;
        });
  }

  @Override
  public void checkAlive() {
    // 0 is no time-out: a busy server must not cost the snapshot.
    if (!link.call(connection -> connection.isValid(0))) {
      throw StoreException.retryable("The connection that held the source's snapshot was lost.");
    }
  }
}
