package io.rowferry.connectors.sql;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Describes the result of a select list over a table, as if that result were a table itself. */
final class Projection {
  private Projection() {}

  /**
   * A column that is selected by name, outside any expression, keeps its full definition. So does a
   * key that consists only of such columns.
   */
  static Table of(Table table, String list, List<Column> result) {
    Set<String> bare = new HashSet<>();
    for (String item : SqlText.items(list)) {
      if (item.equals("*")) {
        bare.addAll(Column.names(table.columns()));
      }
      table
          .column(item.replaceAll("^[\"`\\[](.*)[\"`\\]]$", "$1"))
          .ifPresent(column -> bare.add(column.name()));
    }
    List<Column> columns =
        result.stream()
            .map(
                column ->
                    table
                        .column(column.name())
                        .filter(own -> bare.contains(own.name()))
                        .orElse(column))
            .map(column -> column.generated() ? column.plain() : column)
            .toList();
    NativeParts parts = table.nativeParts();
    List<String> notCopied = new ArrayList<>(parts.leftBehind());
    parts.clauses().stream()
        .filter(clause -> clause.column() == null)
        .forEach(clause -> notCopied.add("constraint " + clause.name()));
    if (!bare.containsAll(table.primaryKey())) {
      notCopied.add("the primary key");
    }
    return new Table(
        table.name(),
        table.storage(),
        columns,
        bare.containsAll(table.primaryKey()) ? table.primaryKey() : List.of(),
        table.indexes().stream()
            .filter(index -> !index.columns().isEmpty() && bare.containsAll(index.columns()))
            .toList(),
        table.foreignKeys().stream().filter(key -> bare.containsAll(key.columns())).toList(),
        new NativeParts(
            null,
            parts.clauses().stream().filter(clause -> bare.contains(clause.column())).toList(),
            parts.types().stream().filter(type -> bare.contains(type.column())).toList(),
            notCopied));
  }
}
