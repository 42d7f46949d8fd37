package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.Map;

/**
 * Reads and advances AUTOINCREMENT counters. A table without AUTOINCREMENT has no counter, and uses
 * its highest key plus one.
 */
final class SqliteSequences implements Sequences {
  private final SqlConnection connection;

  SqliteSequences(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public Map<String, Sequence> ofColumns(TableName table) {
    return connection
        .text(
            "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ? AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence')",
            table.name())
        .filter(created -> SqlText.mentions(created, "AUTOINCREMENT"))
        .flatMap(
            created ->
                connection.text("SELECT name FROM pragma_table_info(?) WHERE pk", table.name()))
        .map(column -> Map.of(column, counter(table.name())))
        .orElse(Map.of());
  }

  private Sequence counter(String table) {
    return new Sequence(
        "AUTOINCREMENT of " + table,
        new BigInteger(
            connection.text("SELECT seq FROM sqlite_sequence WHERE name = ?", table).orElse("0")),
        true,
        to -> {
          // A table that never had a row has no counter yet.
          connection.execute("DELETE FROM sqlite_sequence WHERE name = ?", table);
          connection.execute("INSERT INTO sqlite_sequence VALUES (?, " + to + ")", table);
        },
        null);
  }
}
