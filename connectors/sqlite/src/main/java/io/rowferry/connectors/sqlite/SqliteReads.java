package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.Optional;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;

/**
 * Reads the source in one transaction. Without a write-ahead log, that transaction would keep all
 * writers from committing, so the session reads a temporary copy of the database instead.
 */
record SqliteReads(SqlConnection connection) implements ReadTransactions {
  private static final long MAX_COPY_BYTES = 4L << 30;
  private static final int ALL_PAGES = -1;
  private static final int BUSY_PAUSE_MILLIS = 5;
  private static final int BUSY_TRIES = 12_000;

  @Override
  public Optional<String> blocksWriters(SnapshotScope scope) {
    return hasWriteAheadLog() || isSmallEnoughToCopy()
        ? Optional.empty()
        : Optional.of(
            "The database is over 4 GB and has no write-ahead log. To give it one, run PRAGMA journal_mode = WAL.");
  }

  @Override
  public boolean blocksWholeDatabase() {
    return true;
  }

  @Override
  public void begin(SnapshotScope scope) {
    // A database without tables needs no copy, although a query on it may still return rows.
    if (connection.number("SELECT count(*) FROM sqlite_schema") == 0
        || hasWriteAheadLog()
        || !isSmallEnoughToCopy()) {
      // The count above has already started the read transaction.
      return;
    }
    String file =
        connection.text("SELECT file FROM pragma_database_list WHERE name = 'main'").orElseThrow();
    connection.rollback();
    // Copy into the temp database. SQLite resolves names there first, and deletes it when the
    // connection closes.
    int outcome =
        connection.call(
            jdbc ->
                jdbc.unwrap(SQLiteConnection.class)
                    .getDatabase()
                    .restore("temp", file, null, BUSY_PAUSE_MILLIS, BUSY_TRIES, ALL_PAGES));
    if (outcome != SQLiteErrorCode.SQLITE_OK.code
        || connection.number("SELECT count(*) FROM sqlite_temp_schema") == 0) {
      throw StoreException.retryable(
          "SQLite could not make the temporary copy of the source that a consistent read needs: "
              + SQLiteErrorCode.getErrorCode(outcome).message
              + ". Set SQLITE_TMPDIR to a folder with enough space, or run PRAGMA journal_mode = WAL in the source.");
    }
  }

  /** A file has no connection to lose. */
  @Override
  public void checkAlive() {}

  private boolean hasWriteAheadLog() {
    return connection.text("PRAGMA main.journal_mode").orElseThrow().equalsIgnoreCase("wal");
  }

  private boolean isSmallEnoughToCopy() {
    return connection.number("PRAGMA main.page_count") * connection.number("PRAGMA main.page_size")
        <= MAX_COPY_BYTES;
  }
}
