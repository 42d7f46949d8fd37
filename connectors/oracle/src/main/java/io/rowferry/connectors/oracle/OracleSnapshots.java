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
 * A snapshot is a system change number, which no session has to keep open. DBMS_FLASHBACK sets the
 * whole session back to it, so unlike AS OF it also covers what a query or a filter reads.
 */
final class OracleSnapshots implements Snapshots {
  private static final String CURRENT = "SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER FROM dual";

  /** Oracle times DDL to within some seconds, and refuses to read as of an SCN that close to it. */
  private static final int SETTLING_SECONDS = 6;

  /** No snapshot at that time; not a valid SCN. */
  private static final Set<Integer> GONE = Set.of(8180, 8181);

  /** The table's definition has changed; the undo is overwritten; the segment is gone. */
  private static final Set<Integer> OVERTAKEN = Set.of(1466, 1555, 8103);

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
        if (!OracleDialect.isWithheld(e)) {
          throw e;
        }
        allowed = false;
      }
    }
    return allowed;
  }

  /** Locks no table: one that is truncated or altered meanwhile fails its reads, with ORA-01466. */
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
    // No table is named where a query or a view is read.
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
      if (GONE.contains(OracleDialect.code(e))) {
        return false;
      }
      throw e;
    }
  }

  /** Under a snapshot, trying again could only meet the same error. */
  <T extends @Nullable Object> T reading(Supplier<T> work) {
    try {
      return work.get();
    } catch (StoreException e) {
      if (joined && OVERTAKEN.contains(OracleDialect.code(e))) {
        throw StoreException.permanent(
            "The snapshot can no longer be read: the table was altered, or UNDO_RETENTION is shorter than the run. --resume goes on under a new one. "
                + e.reason());
      }
      throw e;
    }
  }

  /** Brings the session back to the present, or keeps it out of the pool. */
  void leave() {
    if (joined) {
      joined = false;
      connection.reset("BEGIN DBMS_FLASHBACK.DISABLE; END;");
    }
  }
}
