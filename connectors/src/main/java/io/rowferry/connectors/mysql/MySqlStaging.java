package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.Link;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

final class MySqlStaging extends SqlStaging {
  MySqlStaging(Link link, MySqlTables tables) {
    super(link, tables);
  }

  /** Not CREATE TABLE AS, which copies defaults and which some replicated servers refuse. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    createLike(staging, new MySqlCatalog(link).describe(like), columns, " ENGINE=InnoDB");
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    return link.text(
            "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ? AND event_manipulation = 'DELETE'",
            table.name().schema(),
            table.name().name())
        .map(SqlStaging::firesOnDelete);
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
