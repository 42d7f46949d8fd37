package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The ledger's table. DuckDB cannot lock a row, so a locking read takes the file's write lock.
 *
 * <p>A transaction that has {@linkplain DuckDbLink#shareWhileAppending let others write} does not
 * see what they committed. It reads through a second session, except for its own records.
 */
final class DuckDbLedger implements LedgerStorage {
  private static final SqlLedgerStorage.Syntax SYNTAX =
      new SqlLedgerStorage.Syntax(
          "VARCHAR",
          "VARCHAR",
          "",
          "SELECT 1 FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = 'main' AND table_name = '"
              + SqlLedgerStorage.TABLE
              + "'",
          "",
          "");

  private final DuckDbDialect dialect;
  private final LedgerStorage table;
  private final Supplier<SqlConnection> readers;
  private final Set<Key> written = new HashSet<>();
  private final Set<String> erasedScopes = new HashSet<>();

  DuckDbLedger(DuckDbDialect dialect, SqlConnection connection, Supplier<SqlConnection> readers) {
    this.dialect = dialect;
    this.table = new SqlLedgerStorage(connection, SYNTAX);
    this.readers = readers;
    dialect
        .link()
        .afterEachTransaction(
            () -> {
              written.clear();
              erasedScopes.clear();
            });
  }

  @Override
  public Optional<String> get(Key key, Lock lock) {
    if (lock != Lock.NONE) {
      dialect.beforeWrite();
    }
    return isCurrent(key.scope()) || written.contains(key)
        ? table.get(key, lock)
        : committed(latest -> latest.get(key, Lock.NONE));
  }

  @Override
  public Map<String, String> getAll(String scope, String kind, List<String> names, Lock lock) {
    if (lock != Lock.NONE) {
      dialect.beforeWrite();
    }
    return isCurrent(scope)
        ? table.getAll(scope, kind, names, lock)
        : LedgerStorage.super.getAll(scope, kind, names, lock);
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
  public Map<String, String> range(String scope, String kind, String first, String end) {
    Map<String, String> own = table.range(scope, kind, first, end);
    if (isCurrent(scope)) {
      return own;
    }
    Map<String, String> others = committed(latest -> latest.range(scope, kind, first, end));
    Map<String, String> texts = new TreeMap<>(others);
    texts.keySet().removeIf(name -> written.contains(new Key(scope, kind, name)));
    own.keySet().removeIf(name -> !written.contains(new Key(scope, kind, name)));
    texts.putAll(own);
    return texts;
  }

  @Override
  public void insert(Map<Key, String> texts) {
    table.insert(texts);
    written.addAll(texts.keySet());
  }

  @Override
  public void put(Key key, String text) {
    table.put(key, text);
    written.add(key);
  }

  @Override
  public void delete(Key key) {
    table.delete(key);
    written.add(key);
  }

  @Override
  public void deleteScope(String scope) {
    table.deleteScope(scope);
    erasedScopes.add(scope);
  }

  private boolean isCurrent(String scope) {
    return !dialect.link().hasShared() || erasedScopes.contains(scope);
  }

  private <T> T committed(Function<LedgerStorage, T> read) {
    try (SqlConnection other = readers.get()) {
      return read.apply(new SqlLedgerStorage(other, SYNTAX));
    }
  }
}
