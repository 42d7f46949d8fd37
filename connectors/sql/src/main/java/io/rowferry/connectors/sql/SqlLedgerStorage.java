package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import java.security.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;

/** Stores ledger records in the table {@code rowferry_ledger}, in the session's default schema. */
public final class SqlLedgerStorage implements LedgerStorage {
  public static final String TABLE = "rowferry_ledger";
  private static final String WHERE_KEY = " WHERE scope = ? AND kind = ? AND name = ?";
  private static final int ROWS_PER_STATEMENT = 200;

  private final SqlConnection connection;
  private final Syntax syntax;

  /**
   * The parts of the ledger's SQL that differ between engines.
   *
   * @param keyType a text type of 100 characters that is compared byte by byte
   * @param lookUp a query that returns a row if the ledger table exists
   */
  public record Syntax(
      String keyType,
      String textType,
      String tableOptions,
      String lookUp,
      String sharedLock,
      String exclusiveLock) {}

  public SqlLedgerStorage(SqlConnection connection, Syntax syntax) {
    this.connection = connection;
    this.syntax = syntax;
  }

  @Override
  public boolean exist() {
    return connection.text(syntax.lookUp()).isPresent();
  }

  @Override
  public void create() {
    createIfMissing(
        this,
        connection,
        "CREATE TABLE %s (scope %2$s NOT NULL, kind %2$s NOT NULL, name %2$s NOT NULL, content %3$s NOT NULL, PRIMARY KEY (scope, kind, name))%4$s"
            .formatted(TABLE, syntax.keyType(), syntax.textType(), syntax.tableOptions()));
  }

  /** Creates a ledger's table and commits. It is no error if another session creates it first. */
  public static void createIfMissing(LedgerStorage ledger, SqlConnection connection, String ddl) {
    try {
      if (!ledger.exist()) {
        connection.execute(ddl);
      }
      connection.commit();
    } catch (StoreException e) {
      connection.rollback();
      if (!ledger.exist()) {
        throw e;
      }
    }
  }

  /** Makes a repeated key retryable, because it means that another session wrote the record. */
  public static StoreException classifyInsertFailure(StoreException e) {
    return e.kind() == StoreException.Kind.BAD_ROW
        ? StoreException.retryable("Another session wrote to the ledger first: " + e.reason())
        : e;
  }

  @Override
  public Optional<String> get(Key key, Lock lock) {
    return connection.text(
        "SELECT content FROM " + TABLE + WHERE_KEY + suffix(lock),
        key.scope(),
        key.kind(),
        key.name());
  }

  @Override
  public Map<String, String> getAll(String scope, String kind, List<String> names, Lock lock) {
    if (!connection.dialect().locksOnlyMatchingRows()) {
      return LedgerStorage.super.getAll(scope, kind, names, lock);
    }
    Map<String, String> texts = new HashMap<>();
    for (List<String> part : parts(names)) {
      connection
          .query(
              "SELECT name, content FROM " + TABLE + whereNamed(part) + suffix(lock),
              row -> Map.entry(row.getString(1), row.getString(2)),
              Stream.concat(Stream.of(scope, kind), part.stream()).toArray())
          .forEach(entry -> texts.put(entry.getKey(), entry.getValue()));
    }
    return texts;
  }

  @Override
  public Map<String, String> range(String scope, String kind, String first, String end) {
    Map<String, String> texts = new TreeMap<>();
    connection
        .query(
            "SELECT name, content FROM "
                + TABLE
                + " WHERE scope = ? AND kind = ? AND name >= ? AND name < ?",
            row -> Map.entry(row.getString(1), row.getString(2)),
            scope,
            kind,
            first,
            end)
        .forEach(entry -> texts.put(entry.getKey(), entry.getValue()));
    return texts;
  }

  @Override
  public void insert(Map<Key, String> texts) {
    List<List<Object>> rows = new ArrayList<>();
    texts.forEach((key, text) -> rows.add(List.of(key.scope(), key.kind(), key.name(), text)));
    String insert = "INSERT INTO " + TABLE + " (scope, kind, name, content) VALUES (?, ?, ?, ?)";
    try {
      for (List<List<Object>> part : parts(rows)) {
        if (connection.dialect().supportsMultiRowInsert()) {
          connection.execute(
              insert + ", (?, ?, ?, ?)".repeat(part.size() - 1),
              part.stream().flatMap(List::stream).toArray());
        } else {
          connection.executeEach(insert, part);
        }
      }
    } catch (StoreException e) {
      throw classifyInsertFailure(e);
    }
  }

  @Override
  public void put(Key key, String text) {
    if (connection.execute(
            "UPDATE " + TABLE + " SET content = ?" + WHERE_KEY,
            text,
            key.scope(),
            key.kind(),
            key.name())
        == 0) {
      insert(Map.of(key, text));
    }
  }

  @Override
  public void delete(Key key) {
    connection.execute("DELETE FROM " + TABLE + WHERE_KEY, key.scope(), key.kind(), key.name());
  }

  @Override
  public void deleteAll(String scope, String kind, List<String> names) {
    if (!connection.dialect().locksOnlyMatchingRows()) {
      LedgerStorage.super.deleteAll(scope, kind, names);
      return;
    }
    for (List<String> part : parts(names)) {
      connection.execute(
          "DELETE FROM " + TABLE + whereNamed(part),
          Stream.concat(Stream.of(scope, kind), part.stream()).toArray());
    }
  }

  @Override
  public void deleteScope(String scope) {
    connection.execute("DELETE FROM " + TABLE + " WHERE scope = ?", scope);
  }

  private static String whereNamed(List<String> names) {
    return " WHERE scope = ? AND kind = ? AND name IN (?" + ", ?".repeat(names.size() - 1) + ")";
  }

  /** Splits the items into as many as one statement takes. */
  private static <T> List<List<T>> parts(List<T> items) {
    List<List<T>> parts = new ArrayList<>();
    for (int from = 0; from < items.size(); from += ROWS_PER_STATEMENT) {
      parts.add(items.subList(from, Math.min(items.size(), from + ROWS_PER_STATEMENT)));
    }
    return parts;
  }

  private String suffix(Lock lock) {
    return switch (lock) {
      case NONE -> "";
      case SHARED -> syntax.sharedLock();
      case EXCLUSIVE -> syntax.exclusiveLock();
    };
  }
}
