package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;

/**
 * Many errors undo the whole transaction, whatever its savepoints: those of DDL and of conversions,
 * for two. The next statement would then begin a new one as if nothing had happened.
 */
final class SqlServerSavepoints {
  /** In implicit mode SAVE begins no transaction, and BEGIN begins two. */
  private static final String SAVE =
      "IF @@TRANCOUNT = 0 BEGIN BEGIN TRANSACTION; IF @@TRANCOUNT = 2 COMMIT TRANSACTION; END; SAVE TRANSACTION rowferry";

  private final SqlConnection connection;
  private boolean mayFail;
  private boolean alone;

  SqlServerSavepoints(SqlConnection connection) {
    this.connection = connection;
  }

  void undoOnFailure(Runnable work) {
    connection.execute(SAVE);
    mayFail = true;
    alone = false;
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
   * Where the caller will go on after a failure, commits all that the failure could take with it.
   */
  void beforeDdl() {
    if (mayFail) {
      connection.commit();
      alone = true;
    }
  }

  private void undo(StoreException failure) {
    if (alone) {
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
              "The server undid the whole transaction, so no single row can be set aside for this: "
                  + failure.reason());
    }
  }
}
