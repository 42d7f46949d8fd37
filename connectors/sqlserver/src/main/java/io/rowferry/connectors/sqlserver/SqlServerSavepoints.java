package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;

/**
 * Manages savepoints in SQL Server, where many errors roll back the whole transaction regardless of
 * savepoints. DDL and conversion errors are examples. The next statement would then silently start
 * a new transaction.
 */
final class SqlServerSavepoints {
  /**
   * With implicit transactions, SAVE does not start a transaction and BEGIN starts two nested ones.
   */
  private static final String SAVE =
      "IF @@TRANCOUNT = 0 BEGIN BEGIN TRANSACTION; IF @@TRANCOUNT = 2 COMMIT TRANSACTION; END; SAVE TRANSACTION rowferry";

  private final SqlConnection connection;
  private boolean mayFail;
  private boolean earlierWorkCommitted;

  SqlServerSavepoints(SqlConnection connection) {
    this.connection = connection;
  }

  void undoOnFailure(Runnable work) {
    connection.execute(SAVE);
    mayFail = true;
    earlierWorkCommitted = false;
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT) {
        undo(e);
      }
      throw e;
    } finally {
      mayFail = false;
    }
  }

  /**
   * If the caller will continue after a failure, commits the earlier work first, because failed DDL
   * could roll it back.
   */
  void beforeDdl() {
    if (mayFail) {
      connection.commit();
      earlierWorkCommitted = true;
    }
  }

  private void undo(StoreException failure) {
    if (earlierWorkCommitted) {
      connection.rollback();
      return;
    }
    try {
      connection.execute("ROLLBACK TRANSACTION rowferry");
    } catch (StoreException gone) {
      connection.abort();
      throw gone.kind() == StoreException.Kind.TRANSIENT
          ? gone
          : StoreException.permanent(
              "The server rolled back the whole transaction, so the bad row cannot be rejected on its own: "
                  + failure.reason());
    }
  }
}
