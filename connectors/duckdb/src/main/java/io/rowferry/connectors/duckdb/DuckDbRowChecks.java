package io.rowferry.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a broken constraint before the rows are written. DuckDB has no savepoints, so a row that it
 * refuses would end the whole transaction.
 */
record DuckDbRowChecks(DuckDbDialect dialect, SqlConnection connection, Table table) {
  /** Checks the rows of the query against the constraints that use only its columns. */
  void check(List<String> columns, String query) {
    String rows = "(" + query + ") AS " + dialect.quote(table.name().name());
    for (String name : columns) {
      if (!table.column(name).orElseThrow().nullable()) {
        refuse(
            rows + " WHERE " + dialect.quote(name) + " IS NULL",
            "NOT NULL constraint failed.",
            name);
      }
    }
    for (NativeParts.Clause check : DuckDbStaging.checksOn(table, columns)) {
      refuse(
          rows + " WHERE NOT " + SqlText.fromParenthesis(check.sql()),
          "The constraint " + check.sql() + " failed.",
          null);
    }
    Stream.concat(
            Stream.of(table.primaryKey()),
            table.indexes().stream().filter(Index::unique).map(Index::columns))
        .filter(key -> !key.isEmpty() && columns.containsAll(key))
        .forEach(
            key -> {
              String reason =
                  "A duplicate key violates the unique constraint on ("
                      + String.join(", ", key)
                      + ").";
              refuse(
                  rows
                      + " WHERE "
                      + filled(key)
                      + " GROUP BY "
                      + dialect.list(key)
                      + " HAVING count(*) > 1",
                  reason,
                  null);
              refuse(
                  "("
                      + query
                      + ") s SEMI JOIN "
                      + dialect.qualified(table.name())
                      + " t ON "
                      + dialect.matching("s", key, "t", key),
                  reason,
                  null);
            });
    for (ForeignKey key : table.foreignKeys()) {
      if (columns.containsAll(key.columns())) {
        refuse(
            "("
                + query
                + ") s ANTI JOIN "
                + dialect.qualified(key.parent())
                + " p ON "
                + dialect.matching("s", key.columns(), "p", key.parentColumns())
                + " WHERE "
                + filled(key.columns()),
            "The row violates the foreign key constraint to " + key.parent() + ".",
            null);
      }
    }
  }

  private String filled(List<String> key) {
    return key.stream().map(name -> dialect.quote(name) + " IS NOT NULL").collect(joining(" AND "));
  }

  private void refuse(String rows, String reason, @Nullable String column) {
    if (connection.queryFirstRow("SELECT 1 FROM " + rows).isPresent()) {
      throw StoreException.badRow(reason, column);
    }
  }
}
