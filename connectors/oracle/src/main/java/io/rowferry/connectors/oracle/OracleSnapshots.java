package io.rowferry.connectors.oracle;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Uses a system change number (SCN) as the snapshot, so no session has to hold it open.
 * DBMS_FLASHBACK moves the whole session back to that SCN. Unlike AS OF, this also covers the
 * tables that a user's query or filter reads.
 */
final class OracleSnapshots implements Snapshots {
  private static final String CURRENT = "SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER FROM dual";

  /**
   * Oracle records the time of DDL only to within a few seconds, and refuses to read as of an SCN
   * that close to it.
   */
  private static final int SETTLING_SECONDS = 6;

  /** The errors when no snapshot exists for that time, and when the SCN is invalid. */
  private static final Set<Integer> NO_SNAPSHOT = Set.of(8180, 8181);

  /**
   * The errors when the table's definition has changed, the undo was overwritten, or the segment no
   * longer exists.
   */
  private static final Set<Integer> SNAPSHOT_INVALIDATED = Set.of(1466, 1555, 8103);

  private final SqlConnection connection;
  private @Nullable Boolean allowed;
  private boolean joined;

  OracleSnapshots(SqlConnection connection) {
    this.connection = connection;
  }

  boolean areAllowed() {
    if (allowed == null) {
      try {
        allowed = joined || connection.text(CURRENT).isPresent();
      } catch (StoreException e) {
        if (!OracleDialect.isAccessDenied(e)) {
          throw e;
        }
        allowed = false;
      }
    }
    return allowed;
  }

  /**
   * Takes no locks. If a table is truncated or altered afterwards, reading it fails with ORA-01466.
   */
  @Override
  public String export(List<TableName> tables) {
    List<TableName> justAltered =
        connection.query(
            "SELECT owner, object_name FROM all_objects WHERE object_type = 'TABLE' AND owner IN "
                + OracleCatalog.USERS
                + " AND UPPER(object_name) NOT LIKE 'ROWFERRY%' AND last_ddl_time > SYSDATE - "
                + SETTLING_SECONDS
                + " / 86400",
            row -> new TableName(row.getString(1), row.getString(2)));
    // The list is empty when a query or view is read, and then any table may be involved.
    if (justAltered.stream().anyMatch(table -> tables.isEmpty() || tables.contains(table))) {
      try {
        Thread.sleep(SETTLING_SECONDS * 1000L);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw StoreException.retryable("Interrupted while waiting for a snapshot.");
      }
    }
    return connection.text(CURRENT).orElseThrow();
  }

  @Override
  public void checkAlive() {}

  @Override
  public boolean join(String snapshot) {
    if (!snapshot.matches("\\d{1,20}")) {
      return false;
    }
    try {
      connection.rollback();
      connection.execute(
          "BEGIN DBMS_FLASHBACK.ENABLE_AT_SYSTEM_CHANGE_NUMBER(?); END;", new BigDecimal(snapshot));
      joined = true;
      return true;
    } catch (StoreException e) {
      if (NO_SNAPSHOT.contains(OracleDialect.code(e))) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Makes the loss of a joined snapshot a permanent error, because a retry would fail in the same
   * way.
   */
  <T extends @Nullable Object> T reading(Supplier<T> work) {
    try {
      return work.get();
    } catch (StoreException e) {
      if (joined && SNAPSHOT_INVALIDATED.contains(OracleDialect.code(e))) {
        throw StoreException.permanent(
            "The snapshot can no longer be read: the table was altered, or UNDO_RETENTION is shorter than the run. Use --resume to continue with a new snapshot. "
                + e.reason());
      }
      throw e;
    }
  }

  /** Returns the session to the present. If that fails, the connection is discarded. */
  void leave() {
    if (joined) {
      joined = false;
      connection.reset("BEGIN DBMS_FLASHBACK.DISABLE; END;");
    }
  }
}
