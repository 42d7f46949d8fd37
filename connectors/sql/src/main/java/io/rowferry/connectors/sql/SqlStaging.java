package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.ObjectNames;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Publishes with an UPDATE and an INSERT. An engine's own upsert would need a unique index on the
 * key, and MySQL's overwrites a row that clashes on any other unique index.
 */
public abstract class SqlStaging implements Staging, Merging {
  protected final SqlConnection link;
  protected final SqlDialect dialect;
  protected final SqlTables tables;

  protected SqlStaging(SqlConnection link, SqlTables tables) {
    this.link = link;
    this.dialect = link.dialect();
    this.tables = tables;
  }

  /** Creates it column by column, with the table's checks. The options end the statement. */
  protected final void createLike(
      TableName staging, Table table, List<String> columns, String options) {
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ")" + options);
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
                        + dialect.quote(ObjectNames.forTable(staging, check.name()))
                        + " "
                        + check.sql()));
    link.execute("CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  /** Such a trigger could keep old rows, or delete from tables that are not the job's. */
  protected static String firesOnDelete(String trigger) {
    return "deleting them would set off "
        + trigger
        + ", which this account cannot switch off. To let it fire, use --mode complete-atomic";
  }

  protected String insertPrefix(TableName target, List<String> columns) {
    return "INSERT INTO " + dialect.qualified(target) + " (" + dialect.list(columns) + ")";
  }

  /** Updates target {@code t} from staging {@code s}. Keys too: equal ones may differ in case. */
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    link.execute(updateFrom(target, staging, columns, key));
  }

  protected final String updateFrom(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    String assignments =
        columns.stream()
            .map(dialect::quote)
            .map(name -> name + " = s." + name)
            .collect(joining(", "));
    return "UPDATE "
        + tables.ownRows(target)
        + " AS t SET "
        + assignments
        + " FROM "
        + dialect.qualified(staging)
        + " s WHERE "
        + dialect.matching("t", key, "s", key);
  }

  /**
   * The checks that mention no column but these. One that the table's own rows need not pass is
   * left out.
   */
  protected static List<NativeParts.Clause> checks(Table table, List<String> columns) {
    List<String> others =
        Column.names(table.columns()).stream().filter(name -> !columns.contains(name)).toList();
    return table.nativeParts().clauses().stream()
        .filter(
            clause ->
                clause.column() == null
                    && !clause.sql().matches("(?s).*( NOT VALID| NOT ENFORCED( \\*/)?)"))
        .filter(clause -> others.stream().noneMatch(name -> SqlText.mentions(clause.sql(), name)))
        .toList();
  }

  @Override
  public void replace(TableName target, TableName staging, List<String> columns) {
    tables.deleteRows(target);
    insertAll(target, staging, columns);
  }

  @Override
  public void insertAll(TableName target, TableName staging, List<String> columns) {
    link.execute(insertFrom(target, staging, columns));
  }

  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    update(target, staging, columns, key);
    link.execute(
        insertFrom(target, staging, columns)
            + " WHERE NOT EXISTS (SELECT 1 FROM "
            + tables.ownRows(target)
            + " t WHERE "
            + dialect.matching("t", key, "s", key)
            + ")");
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    // No alias: the user's filter may name the table.
    String staged =
        "SELECT 1 FROM "
            + dialect.qualified(keys)
            + " rowferry_keys WHERE "
            + dialect.matching(dialect.quote(target.name()), key, "rowferry_keys", key);
    return link.execute(
        "DELETE FROM "
            + tables.ownRows(target)
            + " WHERE NOT EXISTS ("
            + staged
            + ")"
            + (filter == null ? "" : " AND " + SqlText.enclosed(filter)));
  }

  @Override
  public long deleteStaged(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    return link.execute(
        "DELETE FROM "
            + tables.ownRows(target)
            + " WHERE "
            + isStaged(target, keys, key)
            + (filter == null ? "" : " AND " + SqlText.enclosed(filter)));
  }

  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    return link.execute(
        "DELETE FROM "
            + tables.ownRows(target)
            + (filter == null ? "" : " WHERE " + SqlText.enclosed(filter)));
  }

  @Override
  public long countStaged(TableName target, TableName staging, List<String> key) {
    return link.number(
        "SELECT count(*) FROM "
            + tables.ownRows(target)
            + " WHERE "
            + isStaged(target, staging, key));
  }

  /** Not EXISTS, for which SQLite would scan the staged rows once for each row of the target. */
  protected String isStaged(TableName target, TableName staging, List<String> key) {
    return "(%1$s) IN (SELECT %1$s FROM %2$s)"
        .formatted(dialect.list(key), dialect.qualified(staging));
  }

  @Override
  public Optional<String> repeatedKey(TableName staging, List<String> key) {
    return link.sample(
        "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1"
            .formatted(dialect.list(key), dialect.qualified(staging)));
  }

  @Override
  public void checkFilter(TableName target, String filter) {
    link.execute(
        "SELECT 1 FROM "
            + dialect.qualified(target)
            + " WHERE 1 = 0 AND "
            + SqlText.enclosed(filter));
  }

  protected final String insertFrom(TableName target, TableName staging, List<String> columns) {
    return insertPrefix(target, columns)
        + " SELECT "
        + dialect.list(columns)
        + " FROM "
        + dialect.qualified(staging)
        + " s";
  }
}
