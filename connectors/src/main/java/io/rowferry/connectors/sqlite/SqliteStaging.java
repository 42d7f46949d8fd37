package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.sql.Link;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.sql.SqlText;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * OR ABORT overrides a table's own ON CONFLICT clause, which could drop a row or fill in a default.
 */
final class SqliteStaging extends SqlStaging {
  SqliteStaging(Link link, SqliteTables tables) {
    super(link, tables);
  }

  /** With the target's affinities. ANY has none in a strict table, and a numeric one elsewhere. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    Table table = new SqliteCatalog(link).describe(like);
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ")");
    columns.forEach(
        name ->
            parts.add(
                dialect.quote(name)
                    + " "
                    + table.column(name).orElseThrow().nativeType().replaceFirst("(?i)^any$", "")));
    // Here a check would compare without its column's collation, and could not name its table.
    if (!SqlText.mentions(String.valueOf(table.nativeParts().body()), "COLLATE")) {
      checks(table, columns).stream()
          .map(NativeParts.Clause::sql)
          .filter(check -> !SqlText.mentions(check, like.name()))
          .forEach(parts::add);
    }
    link.execute("CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    link.execute(
        "CREATE INDEX "
            + dialect.quote(keys.name() + "_index")
            + " ON "
            + dialect.qualified(keys)
            + " ("
            + dialect.list(key)
            + ")");
    return super.deleteAbsent(target, keys, key, filter);
  }

  @Override
  protected String insertPrefix(TableName target, List<String> columns) {
    return super.insertPrefix(target, columns).replaceFirst("INSERT", "INSERT OR ABORT");
  }

  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    link.execute(
        updateFrom(target, staging, columns, key).replaceFirst("UPDATE", "UPDATE OR ABORT"));
  }
}
