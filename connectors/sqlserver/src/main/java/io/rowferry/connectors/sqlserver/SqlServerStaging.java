package io.rowferry.connectors.sqlserver;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class SqlServerStaging extends SqlStaging {
  SqlServerStaging(SqlConnection connection, SqlServerTables tables) {
    super(connection, tables);
  }

  /** Avoids SELECT INTO, which would copy the IDENTITY property. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    createLike(staging, new SqlServerCatalog(connection).describe(like), columns, "");
  }

  /** A direct bulk copy need not fire triggers, but the statements that publish staged rows do. */
  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    SqlServerCatalog catalog = new SqlServerCatalog(connection);
    return catalog.enabledTriggers(table.name()).stream()
        .findFirst()
        .filter(trigger -> !catalog.hasPermission("ALTER", table.name()))
        .map(
            trigger ->
                "without ALTER on the table, the account cannot disable "
                    + trigger
                    + ". To let it fire, use --mode complete-atomic");
  }

  @Override
  protected void insertAll(TableName target, TableName staging, List<String> columns) {
    withIdentityInsert(
        identity(target, columns), target, () -> super.insertAll(target, staging, columns));
  }

  /**
   * Updates key columns too, because equal keys may differ in letter case. HOLDLOCK stops other
   * sessions from inserting a key that MERGE has found missing.
   */
  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    Optional<String> identity = identity(target, columns);
    identity
        .filter(column -> !key.contains(column))
        .ifPresent(column -> refuseNewIdentity(target, staging, column, key));
    String assignments =
        columns.stream()
            .filter(column -> !identity.equals(Optional.of(column)))
            .map(dialect::quote)
            .map(name -> name + " = s." + name)
            .collect(joining(", "));
    String merge =
        "MERGE INTO "
            + dialect.qualified(target)
            + " WITH (HOLDLOCK) AS t USING "
            + dialect.qualified(staging)
            + " AS s ON "
            + dialect.matching("t", key, "s", key)
            + (assignments.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + assignments)
            + " WHEN NOT MATCHED THEN INSERT ("
            + dialect.list(columns)
            + ") VALUES ("
            + columns.stream().map(column -> "s." + dialect.quote(column)).collect(joining(", "))
            + ");";
    withIdentityInsert(identity, target, () -> connection.execute(merge));
  }

  /** Locks the whole table, for the same reason as {@link SqlServerTables#deleteRows}. */
  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    return connection.execute(
        "DELETE FROM "
            + dialect.qualified(target)
            + " WITH (TABLOCKX)"
            + (filter == null ? "" : " WHERE " + SqlText.enclosed(filter)));
  }

  @Override
  public long deleteStaged(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    return connection.execute(
        "DELETE FROM "
            + withStagedKey(target, keys, key)
            + (filter == null ? "" : " AND " + SqlText.enclosed(filter)));
  }

  @Override
  public long countStaged(TableName target, TableName staging, List<String> key) {
    return connection.number("SELECT COUNT_BIG(*) FROM " + withStagedKey(target, staging, key));
  }

  /** Uses EXISTS, because SQL Server's IN accepts only one column. */
  private String withStagedKey(TableName target, TableName keys, List<String> key) {
    return dialect.qualified(target)
        + " WHERE EXISTS (SELECT 1 FROM "
        + dialect.qualified(keys)
        + " rowferry_keys WHERE "
        + dialect.matching(dialect.quote(target.name()), key, "rowferry_keys", key)
        + ")";
  }

  private Optional<String> identity(TableName table, List<String> columns) {
    return connection
        .text(
            "SELECT name FROM sys.identity_columns WHERE object_id = OBJECT_ID(?)",
            dialect.qualified(table))
        .filter(columns::contains);
  }

  /**
   * Always switches IDENTITY_INSERT off again. It survives a rollback, and a session can have it on
   * for only one table.
   */
  private void withIdentityInsert(Optional<String> identity, TableName table, Runnable insert) {
    if (identity.isEmpty()) {
      insert.run();
      return;
    }
    String setting = "SET IDENTITY_INSERT " + dialect.qualified(table);
    connection.execute(setting + " ON");
    try {
      insert.run();
    } finally {
      connection.reset(setting + " OFF");
    }
  }

  private void refuseNewIdentity(
      TableName target, TableName staging, String column, List<String> key) {
    connection
        .queryFirstRow(
            "SELECT t.%4$s, s.%4$s FROM %1$s t JOIN %2$s s ON %3$s WHERE t.%4$s <> s.%4$s"
                .formatted(
                    dialect.qualified(target),
                    dialect.qualified(staging),
                    dialect.matching("t", key, "s", key),
                    dialect.quote(column)))
        .ifPresent(
            values -> {
              throw StoreException.permanent(
                  "A row has a different "
                      + column
                      + " in the sink than in the source ("
                      + values
                      + "), and SQL Server cannot update an identity. Merge on "
                      + column
                      + ", or leave it out with the drop transform.");
            });
  }
}
