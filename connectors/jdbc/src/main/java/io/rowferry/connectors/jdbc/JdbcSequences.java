package io.rowferry.connectors.jdbc;

import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.Map;

/**
 * Advances a sink's identity columns. JDBC does not show an identity's position, so the highest key
 * is used in its place.
 */
final class JdbcSequences implements Sequences {
  private final SqlConnection connection;
  private final JdbcCatalog catalog;

  JdbcSequences(SqlConnection connection, JdbcCatalog catalog) {
    this.connection = connection;
    this.catalog = catalog;
  }

  @Override
  public Map<String, Sequence> ofColumns(TableName table) {
    return connection.writes()
        ? catalog.autoIncrementColumns(table).stream()
            .collect(toMap(column -> column, column -> identity(table, column)))
        : Map.of();
  }

  private Sequence identity(TableName table, String column) {
    String rows = connection.dialect().qualified(table);
    String name = connection.dialect().quote(column);
    return new Sequence(
        "the identity of " + table,
        new BigInteger(connection.text("SELECT max(" + name + ") FROM " + rows).orElse("0")),
        true,
        to ->
            connection.execute(
                "ALTER TABLE %s ALTER COLUMN %s RESTART WITH %s"
                    .formatted(rows, name, to.add(BigInteger.ONE))),
        null);
  }
}
