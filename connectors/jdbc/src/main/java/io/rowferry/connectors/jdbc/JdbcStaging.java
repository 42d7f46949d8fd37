package io.rowferry.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Moves staged rows using only SQL-92, which has no UPDATE from another table and no row value
 * lists.
 */
final class JdbcStaging extends SqlStaging {
  private final JdbcCatalog catalog;

  JdbcStaging(JdbcCatalog catalog, JdbcTables tables) {
    super(catalog.connection(), tables);
    this.catalog = catalog;
  }

  /**
   * Never drops an existing staging table. Without step locks, this could be a stalled attempt that
   * resumes after the table was loaded.
   */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    if (catalog.exists(staging)) {
      return;
    }
    Table table = catalog.describe(like);
    connection.execute(
        "CREATE TABLE "
            + dialect.qualified(staging)
            + columns.stream()
                .map(
                    name ->
                        dialect.quote(name) + " " + table.column(name).orElseThrow().nativeType())
                .collect(joining(", ", " (", ")")));
    List<String> key = table.bestKey();
    if (!key.isEmpty() && columns.containsAll(key)) {
      connection.execute(
          new JdbcDdlGenerator(catalog)
              .index(staging, new Index("key", key, false, null))
              .create());
    }
  }

  /**
   * Updates a key column only if it is text. Equal texts may differ in letter case, while a numeric
   * key may be an identity that cannot be updated.
   */
  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    Table table = catalog.describe(staging);
    Function<String, Column> staged = name -> table.column(name).orElseThrow().asVerbatim();
    List<String> set =
        columns.stream()
            .filter(name -> !key.contains(name) || staged.apply(name).type().kind() == Kind.TEXT)
            .toList();
    if (set.isEmpty()) {
      return;
    }
    List<Column> cells = Stream.concat(set.stream(), key.stream()).map(staged).toList();
    String query =
        "SELECT "
            + dialect.list(Column.names(cells))
            + " FROM "
            + dialect.qualified(staging)
            + " s WHERE EXISTS (SELECT 1 FROM "
            + dialect.qualified(target)
            + " t WHERE "
            + dialect.matching("t", key, "s", key)
            + ")";
    new JdbcWriter(connection, catalog.databaseInfo().types())
        .write(
            "UPDATE "
                + dialect.qualified(target)
                + " SET "
                + parameters(set, ", ")
                + " WHERE "
                + parameters(key, " AND "),
            target,
            cells,
            new ResultRows(
                connection,
                query,
                RowBatch.DEFAULT_ROWS,
                cells.stream().map(JdbcCells::reader).toList(),
                RowBatch.DEFAULT_ROWS));
  }

  @Override
  protected String isStaged(TableName target, TableName staging, List<String> key) {
    return "EXISTS (SELECT 1 FROM "
        + dialect.qualified(staging)
        + " rowferry_keys WHERE "
        + dialect.matching(dialect.quote(target.name()), key, "rowferry_keys", key)
        + ")";
  }

  private String parameters(List<String> columns, String between) {
    return columns.stream().map(name -> dialect.quote(name) + " = ?").collect(joining(between));
  }
}
