package io.rowferry.connectors.mysql.migration;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;

/**
 * Restores what SHOW CREATE TABLE cannot print. It shows a question mark for a character such as an
 * emoji, and MariaDB does the same for the bytes of a binary default.
 */
record GarbledColumns(SqlConnection source, Catalog catalog, TableName table) {
  MaskedDdl restore(MaskedDdl definition, String name) {
    return withDefault(withLabels(definition, name), name);
  }

  private MaskedDdl withLabels(MaskedDdl definition, String name) {
    return definition.replace(
        "^(`_*` )((?:enum|set)\\([^)]*\\))",
        match ->
            !match.group(2).contains("?")
                ? match.group(0)
                : match.group(1)
                    + catalog
                        .describe(table)
                        .column(name)
                        .orElseThrow()
                        .nativeType()
                        .replaceFirst(" COLLATE \\w+$", ""));
  }

  private MaskedDdl withDefault(MaskedDdl definition, String name) {
    boolean binary = definition.has("^`_*` \\w*(?:binary|blob)\\b");
    return definition.replace(
        " DEFAULT ('_*')",
        match -> {
          if (match.group(1).chars().noneMatch(shown -> shown == '?' || (binary && shown > 127))) {
            return match.group(0);
          }
          String value = "DEFAULT(t." + source.dialect().quote(name) + ")";
          // The outer join gives a row even if the table has none. Without the subquery, it would
          // turn the default of a NOT NULL column into NULL.
          return source
              .text(
                  "SELECT %s FROM (SELECT 1) one LEFT JOIN (SELECT %s FROM %s LIMIT 0) t ON true"
                      .formatted(
                          binary ? "hex(" + value + ")" : value,
                          source.dialect().quote(name),
                          source.dialect().qualified(table)))
              .map(
                  real ->
                      " DEFAULT " + (binary ? "x'" + real + "'" : source.dialect().literal(real)))
              .orElse(match.group(0));
        });
  }
}
