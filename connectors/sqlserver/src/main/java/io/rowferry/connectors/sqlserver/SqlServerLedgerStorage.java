package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Stores the ledger in SQL Server. Unless the database uses row versioning, even a plain read waits
 * for a record's writer. A read that has waited long therefore kills any stalled writer, which
 * would otherwise block its own retry before that reached the step's lock.
 */
final class SqlServerLedgerStorage implements LedgerStorage {
  private static final int WAIT_SECONDS = 5;
  private static final int MAX_WAITS = 120;

  /**
   * Keys are {@code nvarchar}. The driver sends parameters as Unicode, which would force a scan of
   * a {@code varchar} key.
   */
  private static final SqlLedgerStorage.Syntax SYNTAX =
      new SqlLedgerStorage.Syntax(
          "nvarchar(100) COLLATE " + SqlServerTypes.EXACT_COLLATION,
          "nvarchar(max)",
          "",
          "SELECT OBJECT_ID(N'" + SqlLedgerStorage.TABLE + "', 'U')",
          "",
          "");

  private final SqlConnection connection;
  private final SqlServerSessions sessions;
  private final SqlLedgerStorage table;

  SqlServerLedgerStorage(SqlConnection connection, SqlServerSessions sessions) {
    this.connection = connection;
    this.sessions = sessions;
    this.table = new SqlLedgerStorage(connection, SYNTAX);
  }

  @Override
  public boolean exist() {
    return table.exist();
  }

  @Override
  public void create() {
    table.create();
  }

  @Override
  public Optional<String> get(Key key, Lock lock) {
    String hints =
        switch (lock) {
          case NONE -> "ROWLOCK";
          case SHARED -> "ROWLOCK, REPEATABLEREAD";
          case EXCLUSIVE -> "ROWLOCK, XLOCK";
        };
    return read(hints, "name = ?", key.scope(), key.kind(), key.name()).values().stream()
        .findFirst();
  }

  @Override
  public Map<String, String> range(String scope, String kind, String first, String end) {
    return read("ROWLOCK", "name >= ? AND name < ?", scope, kind, first, end);
  }

  @Override
  public void insert(Map<Key, String> texts) {
    table.insert(texts);
  }

  @Override
  public void put(Key key, String text) {
    table.put(key, text);
  }

  @Override
  public void delete(Key key) {
    table.delete(key);
  }

  @Override
  public void deleteScope(String scope) {
    table.deleteScope(scope);
  }

  /** A parameterized statement runs as a procedure, so its SET LOCK_TIMEOUT ends with it. */
  private Map<String, String> read(String hints, String condition, Object... parameters) {
    String query =
        "SET LOCK_TIMEOUT %d; SELECT name, content FROM %s WITH (%s) WHERE scope = ? AND kind = ? AND %s"
            .formatted(1000 * WAIT_SECONDS, SqlLedgerStorage.TABLE, hints, condition);
    for (int waits = 1; ; waits++) {
      try {
        Map<String, String> texts = new TreeMap<>();
        connection
            .query(query, row -> Map.entry(row.getString(1), row.getString(2)), parameters)
            .forEach(entry -> texts.put(entry.getKey(), entry.getValue()));
        return texts;
      } catch (StoreException e) {
        if (waits == MAX_WAITS || !SqlDialect.hasCode(e, SqlServerErrors.LOCK_TIMEOUT)) {
          throw e;
        }
        sessions.killStalledLedgerWriters(WAIT_SECONDS);
      }
    }
  }
}
