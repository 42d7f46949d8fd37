package io.rowferry.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;

final class JdbcTables extends SqlTables {
  private final JdbcCatalog catalog;

  JdbcTables(SqlConnection connection, JdbcCatalog catalog) {
    super(connection);
    this.catalog = catalog;
  }

  @Override
  public boolean exists(TableName table) {
    return catalog.exists(table);
  }

  /**
   * Uses DELETE. TRUNCATE may commit, so a stalled attempt that resumed later could empty a loaded
   * table.
   */
  @Override
  public void truncate(List<TableName> tables) {
    // Delete in reverse order, because a job lists parent tables first.
    for (int i = tables.size() - 1; i >= 0; i--) {
      deleteRows(tables.get(i));
    }
  }

  /**
   * Compares with LIKE, because the columns may be large objects, which do not support {@code =}.
   */
  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    connection.execute(
        "DELETE FROM "
            + ownRows(table)
            + " WHERE "
            + texts.keySet().stream()
                .map(column -> dialect.quote(column) + " LIKE ? ESCAPE '!'")
                .collect(joining(" AND ")),
        texts.values().stream().map(text -> text.replaceAll("[!%_]", "!$0")).toArray());
  }

  @Override
  public void drop(TableName table) {
    if (exists(table)) {
      connection.execute("DROP TABLE " + dialect.qualified(table));
    }
  }

  /** Does nothing, because standard SQL has no statement that updates statistics. */
  @Override
  public void analyze(TableName table) {}

  @Override
  public void advanceSequences(TableName table) {
    for (String column : catalog.autoIncrementColumns(table)) {
      String name = dialect.quote(column);
      connection
          .text("SELECT max(" + name + ") FROM " + ownRows(table))
          .map(max -> new BigInteger(max).add(BigInteger.ONE))
          .ifPresent(
              next ->
                  connection.execute(
                      "ALTER TABLE "
                          + ownRows(table)
                          + " ALTER COLUMN "
                          + name
                          + " RESTART WITH "
                          + next));
    }
  }
}
