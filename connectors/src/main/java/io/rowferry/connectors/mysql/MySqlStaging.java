package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.Link;
import io.rowferry.connectors.sql.SqlDesigner;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.StringJoiner;

final class MySqlStaging extends SqlStaging {
  MySqlStaging(Link link, MySqlTables tables) {
    super(link, tables);
  }

  /** Not CREATE TABLE AS, which copies defaults and which some replicated servers refuse. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    Table table = new MySqlCatalog(link).describe(like);
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ") ENGINE=InnoDB");
    columns.forEach(
        name ->
            parts.add(
                dialect.quote(name)
                    + " "
                    + table.column(name).orElseThrow().nativeType()
                    + " NULL"));
    checks(table, columns)
        .forEach(
            check ->
                parts.add(
                    "CONSTRAINT "
                        + dialect.quote(SqlDesigner.madeName(staging, check.name()))
                        + " "
                        + check.sql()));
    link.execute("CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    String assignments =
        columns.stream()
            .map(dialect::quote)
            .map(name -> "t." + name + " = s." + name)
            .collect(joining(", "));
    link.execute(
        "UPDATE "
            + dialect.qualified(target)
            + " t JOIN "
            + dialect.qualified(staging)
            + " s ON "
            + dialect.matching("t", key, "s", key)
            + " SET "
            + assignments);
  }
}
