package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.UUID;

/**
 * Deletes rows within the memory limit. If the rows are spread over a large table, the other rows
 * are copied to a new table, which takes its place. See {@link DuckDbMemory} for the reason.
 */
final class DuckDbDeletes {
  private static final String ROW_IDS = "temp.main.rowferry_deleted";

  /** DuckDB numbers the rows that a transaction has not yet committed from here. */
  private static final long FIRST_UNCOMMITTED_ID = 36_028_797_018_960_000L;

  private final DuckDbCatalog catalog;
  private final SqlConnection connection;
  private final DuckDbMemory memory;
  private final Table table;
  private final String name;

  DuckDbDeletes(DuckDbCatalog catalog, TableName target) {
    catalog.dialect().beforeWrite();
    this.catalog = catalog;
    this.connection = catalog.connection();
    this.memory = catalog.dialect().link().memory();
    this.table = catalog.describe(target);
    this.name = catalog.dialect().qualified(target);
  }

  /** False if a column hides DuckDB's own row ids, so that {@link #byId} cannot be used. */
  boolean hasRowIds() {
    return table.columns().stream().noneMatch(column -> column.name().equalsIgnoreCase("rowid"));
  }

  /** Deletes every row, and counts them. */
  long all() {
    long rows = count();
    long stored = Math.max(rows, catalog.storedRows(table.name()));
    if (memory.hasRoomToDelete(table.name(), stored, stored) || !isReplaceable()) {
      memory.allowDeletes(connection, table.name(), stored, stored);
      return connection.execute("DELETE FROM " + name);
    }
    new DuckDbShadowTables(catalog).replace(createEmptyCopy());
    return rows;
  }

  /** Deletes the rows whose ids the queries return, and counts them. No id may come twice. */
  long byId(List<String> queries) {
    connection.execute("CREATE OR REPLACE TEMP TABLE rowferry_deleted (id BIGINT)");
    long deleted = 0;
    for (String query : queries) {
      deleted += connection.execute("INSERT INTO " + ROW_IDS + " " + query);
    }
    if (deleted > 0) {
      long rows = count();
      long stored = Math.max(rows, catalog.storedRows(table.name()));
      long versions =
          DuckDbMemory.versionsOf(
              touched(DuckDbMemory.VECTOR_ROWS), touched(DuckDbMemory.GROUP_ROWS));
      // After a delete among its own new rows, a transaction commits all of them through memory.
      boolean amongNewRows =
          rows > memory.keysAtOnce()
              && connection.number("SELECT max(id) FROM " + ROW_IDS) >= FIRST_UNCOMMITTED_ID;
      if ((amongNewRows || !memory.hasRoomToDelete(table.name(), stored, versions))
          && isReplaceable()) {
        rewrite(rows - deleted);
      } else {
        memory.allowDeletes(connection, table.name(), stored, versions);
        for (String range : ranges(ROW_IDS, "id")) {
          connection.execute("DELETE FROM " + name + " WHERE " + within(range, "IN"));
        }
      }
    }
    connection.execute("DROP TABLE " + ROW_IDS);
    return deleted;
  }

  /** Counts the runs of this many rows that have a row to delete. */
  private long touched(int rows) {
    return connection.number("SELECT count(DISTINCT id // " + rows + ") FROM " + ROW_IDS);
  }

  private void rewrite(long expected) {
    ShadowTables.Pair pair = createEmptyCopy();
    String columns =
        catalog
            .dialect()
            .list(
                table.columns().stream()
                    .filter(column -> !column.generated())
                    .map(Column::name)
                    .toList());
    memory.allowColumns(connection, table.columns().size());
    long kept = 0;
    for (String range : expected == 0 ? List.<String>of() : ranges(name, "rowid")) {
      kept +=
          connection.execute(
              "INSERT INTO %s (%s) SELECT %2$s FROM %s WHERE %s"
                  .formatted(
                      catalog.dialect().qualified(pair.shadow()),
                      columns,
                      name,
                      within(range, "NOT IN")));
    }
    if (kept != expected) {
      throw StoreException.permanent(
          "Rewriting %s kept %d rows instead of %d.".formatted(table.name(), kept, expected));
    }
    new DuckDbShadowTables(catalog).replace(pair);
  }

  /** Divides the ids in a column into ranges that one join can hold, in the table's order. */
  private List<String> ranges(String from, String column) {
    long size = memory.keysAtOnce();
    return connection.query(
        "SELECT DISTINCT " + column + " // " + size + " FROM " + from + " ORDER BY 1",
        row -> "BETWEEN " + row.getLong(1) * size + " AND " + (row.getLong(1) * size + size - 1));
  }

  private static String within(String range, String operator) {
    return "rowid %s AND rowid %s (SELECT id FROM %s WHERE id %1$s)"
        .formatted(range, operator, ROW_IDS);
  }

  private ShadowTables.Pair createEmptyCopy() {
    ShadowTables.Pair pair =
        new ShadowTables.Pair(
            table.name(),
            new TableName(
                table.name().schema(),
                "rowferry_copy_" + UUID.randomUUID().toString().replace("-", "")));
    new DuckDbShadowTables(catalog).create(pair, List.of());
    return pair;
  }

  /**
   * A table with a key is left in place, because its copy would need a second index in memory. A
   * transaction that has let others write would not copy their rows.
   */
  private boolean isReplaceable() {
    return !catalog.dialect().link().hasShared()
        && table.primaryKey().isEmpty()
        && table.indexes().isEmpty()
        && new DuckDbShadowTables(catalog).whyNotSwappable(table).isEmpty();
  }

  private long count() {
    return connection.number("SELECT count(*) FROM " + name);
  }
}
