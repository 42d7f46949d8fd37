package io.rowferry.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlLedgerStorage;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Stores the ledger in a database whose collations and locking clauses are unknown. Names are
 * stored in hexadecimal, which every collation keeps distinct and sorts correctly.
 */
record JdbcLedgerStorage(SqlConnection connection, JdbcCatalog catalog) implements LedgerStorage {
  private static final String WHERE_KEY =
      " WHERE rowferry_scope = ? AND rowferry_kind = ? AND rowferry_name = ?";
  private static final HexFormat HEX = HexFormat.of();

  @Override
  public boolean exist() {
    return catalog.exists(
        new TableName(
            catalog.searchPath().get(0),
            catalog.databaseInfo().upperCase()
                ? SqlLedgerStorage.TABLE.toUpperCase(Locale.ROOT)
                : SqlLedgerStorage.TABLE));
  }

  @Override
  public void create() {
    String text =
        catalog
            .databaseInfo()
            .types()
            .widen(Column.neutral("content", ValueType.of(Kind.TEXT), false), false)
            .nativeType();
    SqlLedgerStorage.createIfMissing(
        this,
        connection,
        "CREATE TABLE "
            + SqlLedgerStorage.TABLE
            + " (rowferry_scope VARCHAR(100) NOT NULL, rowferry_kind VARCHAR(100) NOT NULL, rowferry_name VARCHAR(200) NOT NULL, rowferry_content "
            + text
            + " NOT NULL, PRIMARY KEY (rowferry_scope, rowferry_kind, rowferry_name))");
  }

  /**
   * Locks with an UPDATE, the only way that works in every database. A shared lock is therefore
   * exclusive too.
   */
  @Override
  public Optional<String> get(Key key, Lock lock) {
    if (lock != Lock.NONE) {
      connection.execute(
          "UPDATE "
              + SqlLedgerStorage.TABLE
              + " SET rowferry_content = rowferry_content"
              + WHERE_KEY,
          key.scope(),
          key.kind(),
          hex(key.name()));
    }
    return connection.text(
        "SELECT rowferry_content FROM " + SqlLedgerStorage.TABLE + WHERE_KEY,
        key.scope(),
        key.kind(),
        hex(key.name()));
  }

  @Override
  public Map<String, String> range(String scope, String kind, String first, String end) {
    Map<String, String> texts = new TreeMap<>();
    connection
        .query(
            "SELECT rowferry_name, rowferry_content FROM "
                + SqlLedgerStorage.TABLE
                + " WHERE rowferry_scope = ? AND rowferry_kind = ? AND rowferry_name >= ? AND rowferry_name < ?",
            row ->
                Map.entry(
                    new String(HEX.parseHex(row.getString(1).substring(1)), UTF_8),
                    row.getString(2)),
            scope,
            kind,
            hex(first),
            hex(end))
        .forEach(entry -> texts.put(entry.getKey(), entry.getValue()));
    return texts;
  }

  @Override
  public void insert(Map<Key, String> texts) {
    try {
      texts.forEach(
          (key, text) ->
              connection.execute(
                  "INSERT INTO " + SqlLedgerStorage.TABLE + " VALUES (?, ?, ?, ?)",
                  key.scope(),
                  key.kind(),
                  hex(key.name()),
                  text));
    } catch (StoreException e) {
      throw SqlLedgerStorage.classifyInsertFailure(e);
    }
  }

  @Override
  public void put(Key key, String text) {
    if (connection.execute(
            "UPDATE " + SqlLedgerStorage.TABLE + " SET rowferry_content = ?" + WHERE_KEY,
            text,
            key.scope(),
            key.kind(),
            hex(key.name()))
        == 0) {
      insert(Map.of(key, text));
    }
  }

  @Override
  public void delete(Key key) {
    connection.execute(
        "DELETE FROM " + SqlLedgerStorage.TABLE + WHERE_KEY,
        key.scope(),
        key.kind(),
        hex(key.name()));
  }

  @Override
  public void deleteScope(String scope) {
    connection.execute(
        "DELETE FROM " + SqlLedgerStorage.TABLE + " WHERE rowferry_scope = ?", scope);
  }

  /** Adds a prefix, because some databases treat an empty string as NULL. */
  private static String hex(String name) {
    return "0" + HEX.formatHex(name.getBytes(UTF_8));
  }
}
