package io.rowferry.connectors.mysql.migration;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What the planners of one migration share: the source's definitions, and how the target differs.
 */
record SourceDatabases(SqlConnection connection, DatabaseNames names, TargetFlavor flavor) {
  static String relationId(TableName name) {
    return "relation " + quoted(name);
  }

  static String id(String kind, TableName name) {
    return kind + " " + quoted(name);
  }

  private static String quoted(TableName name) {
    return name.schema().length() + ":" + name;
  }

  SqlDialect dialect() {
    return connection.dialect();
  }

  /** Lets a definition find the objects that it names without their database. */
  String use(TableName source) {
    return "USE " + dialect().quote(names.target(source).schema());
  }

  /**
   * Returns the columns of SHOW CREATE by their labels in lower case, with the statement under
   * {@code sql}. If the source does not show it, the object needs manual work.
   */
  Optional<Map<String, String>> show(String kind, TableName name, PlannedObject.Builder object) {
    Map<String, String> columns = new HashMap<>();
    try {
      connection.query(
          "SHOW CREATE " + kind + " " + dialect().qualified(name),
          row -> {
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
              String label = row.getMetaData().getColumnLabel(column).toLowerCase(Locale.ROOT);
              columns.put(
                  label.startsWith("create ") || label.startsWith("sql original") ? "sql" : label,
                  requireNonNullElse(row.getString(column), ""));
            }
            return true;
          });
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      object.manual("The source did not show its definition: " + e.reason());
      return Optional.empty();
    }
    if (columns.getOrDefault("sql", "").isEmpty()) {
      object.manual(
          "The source's account may not read its definition. In MySQL, grant SHOW_ROUTINE. In MariaDB, grant SELECT on mysql.proc.");
      return Optional.empty();
    }
    return Optional.of(columns);
  }
}
