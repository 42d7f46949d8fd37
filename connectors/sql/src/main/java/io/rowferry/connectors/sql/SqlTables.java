package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.Map;

/** Whole-table statements in standard SQL. */
public abstract class SqlTables implements SinkTables {
  protected final SqlConnection link;
  protected final SqlDialect dialect;

  protected SqlTables(SqlConnection link) {
    this.link = link;
    this.dialect = link.dialect();
  }

  /** How a statement names the table's own rows. */
  public String ownRows(TableName table) {
    return dialect.qualified(table);
  }

  @Override
  public long count(TableName table) {
    return link.number("SELECT count(*) FROM " + ownRows(table));
  }

  @Override
  public boolean isEmpty(TableName table) {
    return link.sample("SELECT 1 FROM " + ownRows(table)).isEmpty();
  }

  /** Not IS NOT NULL, which is false for a composite value that has a NULL in it. */
  @Override
  public boolean hasValues(TableName table, String column) {
    return !link.sample(
            "SELECT 1 FROM "
                + ownRows(table)
                + " WHERE NOT ("
                + dialect.quote(column)
                + " IS NULL)")
        .isEmpty();
  }

  @Override
  public void deleteRows(TableName table) {
    link.execute("DELETE FROM " + ownRows(table));
  }

  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    String conditions =
        texts.keySet().stream()
            .map(column -> dialect.quote(column) + " = ?")
            .collect(joining(" AND "));
    link.execute(
        "DELETE FROM " + ownRows(table) + " WHERE " + conditions, texts.values().toArray());
  }

  @Override
  public void drop(TableName table) {
    link.execute("DROP TABLE IF EXISTS " + dialect.qualified(table));
  }

  @Override
  public void analyze(TableName table) {
    link.execute("ANALYZE " + dialect.qualified(table));
  }
}
