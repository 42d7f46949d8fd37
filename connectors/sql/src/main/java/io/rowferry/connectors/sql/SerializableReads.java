package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.SnapshotScope;
import java.sql.Connection;

/** Reads the source in a single SERIALIZABLE transaction. */
public class SerializableReads implements ReadTransactions {
  protected final SqlConnection connection;

  public SerializableReads(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public void begin(SnapshotScope scope) {
    connection.discardOnClose();
    connection.rollback();
    connection.call(
        jdbc -> {
          jdbc.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          return true;
        });
  }

  @Override
  public void checkAlive() {
    // 0 means no timeout, so that a busy server does not cause the snapshot to be given up.
    if (!connection.call(jdbc -> jdbc.isValid(0))) {
      throw StoreException.retryable("The connection that held the source's snapshot was lost.");
    }
  }
}
