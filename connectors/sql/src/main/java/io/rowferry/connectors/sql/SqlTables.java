package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sink.RowDeletion;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.Map;

/** Runs statements that act on a whole table, in standard SQL. */
public abstract class SqlTables implements SinkTables, RowDeletion {
  protected final SqlConnection connection;
  protected final SqlDialect dialect;

  protected SqlTables(SqlConnection connection) {
    this.connection = connection;
    this.dialect = connection.dialect();
  }

  /** Returns a reference to the table that excludes the rows of any tables that inherit from it. */
  public String ownRows(TableName table) {
    return dialect.qualified(table);
  }

  @Override
  public long count(TableName table) {
    return connection.number("SELECT count(*) FROM " + ownRows(table));
  }

  @Override
  public boolean isEmpty(TableName table) {
    return connection.queryFirstRow("SELECT 1 FROM " + ownRows(table)).isEmpty();
  }

  /** Avoids IS NOT NULL, which is false for a composite value that has a NULL field. */
  @Override
  public boolean hasValues(TableName table, String column) {
    return !connection
        .queryFirstRow(
            "SELECT 1 FROM "
                + ownRows(table)
                + " WHERE NOT ("
                + dialect.quote(column)
                + " IS NULL)")
        .isEmpty();
  }

  @Override
  public void deleteRows(TableName table) {
    connection.execute("DELETE FROM " + ownRows(table));
  }

  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    String conditions =
        texts.keySet().stream()
            .map(column -> dialect.quote(column) + " = ?")
            .collect(joining(" AND "));
    connection.execute(
        "DELETE FROM " + ownRows(table) + " WHERE " + conditions, texts.values().toArray());
  }

  @Override
  public void drop(TableName table) {
    connection.execute("DROP TABLE IF EXISTS " + dialect.qualified(table));
  }

  @Override
  public void analyze(TableName table) {
    connection.execute("ANALYZE " + dialect.qualified(table));
  }
}
