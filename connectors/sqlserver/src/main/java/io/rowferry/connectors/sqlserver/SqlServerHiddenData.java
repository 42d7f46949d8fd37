package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Detects data that the account cannot see: rows that a security policy filters out, and values
 * that are masked.
 */
final class SqlServerHiddenData {
  private static final String FILTERED =
      """
      SELECT OBJECT_SCHEMA_NAME(f.target_object_id), OBJECT_NAME(f.target_object_id)
      FROM sys.security_predicates f JOIN sys.security_policies p ON p.object_id = f.object_id
      WHERE p.is_enabled = 1 AND f.predicate_type = 0 AND OBJECT_NAME(f.target_object_id) IS NOT NULL
      """;

  private final SqlConnection connection;

  SqlServerHiddenData(SqlConnection connection) {
    this.connection = connection;
  }

  Optional<String> find(Selection selection, Predicate<TableName> isRead) {
    Set<TableName> suspects = new LinkedHashSet<>();
    connection.query(FILTERED, row -> new TableName(row.getString(1), row.getString(2))).stream()
        .filter(isRead)
        .forEach(suspects::add);
    // Without this permission the list of policies is always empty, so the table is checked
    // regardless.
    if (selection.query() == null && !hasDatabasePermission("VIEW DEFINITION")) {
      suspects.add(selection.table());
    }
    return suspects.stream()
        .flatMap(table -> hiddenRows(table).stream())
        .findFirst()
        .or(() -> selection.query() == null ? maskedColumn(selection) : Optional.empty());
  }

  /**
   * Compares the visible rows with the catalog's count, which ignores policies. That count is read
   * before and after, in case rows are inserted or deleted meanwhile.
   */
  private Optional<String> hiddenRows(TableName table) {
    String name = connection.dialect().qualified(table);
    long before = storedRows(name);
    if (before == 0) {
      return Optional.empty();
    }
    long shown = connection.number("SELECT COUNT_BIG(*) FROM " + name);
    long stored = Math.min(before, storedRows(name));
    return shown >= stored
        ? Optional.empty()
        : Optional.of(
            "the account sees %d of the %d rows of %s, which suggests row-level security. Use an account that no policy filters, and grant it VIEW DEFINITION on the database"
                .formatted(shown, stored, table));
  }

  private long storedRows(String name) {
    return connection.number(
        "SELECT COALESCE(SUM(p.[rows]), 0) FROM sys.partitions p WHERE p.object_id = OBJECT_ID(?) AND p.index_id < 2",
        name);
  }

  private Optional<String> maskedColumn(Selection selection) {
    String list = selection.projection();
    return StoredColumn.of(connection, selection.table()).stream()
        .filter(StoredColumn::masked)
        .map(StoredColumn::name)
        .filter(name -> list == null || list.contains("*") || SqlText.mentions(list, name))
        .filter(name -> !hasDatabasePermission("UNMASK") && !mayUnmask(selection.table(), name))
        .findFirst()
        .map(name -> "column " + name + " is masked for the account. Grant it UNMASK");
  }

  private boolean mayUnmask(TableName table, String column) {
    return connection.number(
            "SELECT HAS_PERMS_BY_NAME(?, 'OBJECT', 'UNMASK', ?, 'COLUMN')",
            connection.dialect().qualified(table),
            connection.dialect().quote(column))
        == 1;
  }

  private boolean hasDatabasePermission(String permission) {
    return connection.number(
            "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', ?)", permission)
        == 1;
  }
}
