package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The names that an expression can see: the items of its FROM clause, and those of enclosing
 * queries.
 */
final class Scope {
  private final @Nullable Scope outer;
  private final List<Range> ranges = new ArrayList<>();
  private final Set<ColumnReference> merged = new HashSet<>();
  private final Map<String, Query.CommonTable> commonTables =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * One item of a FROM clause.
   *
   * @param keys sets of columns that each determine a row
   */
  record Range(String alias, List<ColumnReference> columns, List<List<String>> keys) {
    static Range of(
        String alias,
        @Nullable TableName relation,
        List<TypedColumn> columns,
        List<List<String>> keys) {
      return new Range(
          alias,
          columns.stream().map(column -> new ColumnReference(alias, relation, column)).toList(),
          keys);
    }
  }

  Scope(@Nullable Scope outer) {
    this.outer = outer;
  }

  void add(Range range) {
    if (ranges.stream().anyMatch(other -> other.alias().equalsIgnoreCase(range.alias()))) {
      throw new UnsupportedSqlException(
          "two tables called " + range.alias() + " in one FROM clause");
    }
    ranges.add(range);
  }

  void define(Query.CommonTable table) {
    commonTables.put(table.name(), table);
  }

  /** Hides the right-hand column of a USING clause from stars and from names without a table. */
  void merge(ColumnReference column) {
    merged.add(column);
  }

  List<Range> ranges() {
    return List.copyOf(ranges);
  }

  Optional<Query.CommonTable> commonTable(String name) {
    return Optional.ofNullable(commonTables.get(name))
        .or(() -> outer == null ? Optional.empty() : outer.commonTable(name));
  }

  /** The columns that a star stands for. {@code alias} is empty for all tables. */
  List<ColumnReference> columns(String alias) {
    return ranges.stream()
        .filter(range -> alias.isEmpty() || range.alias().equalsIgnoreCase(alias))
        .flatMap(range -> range.columns().stream())
        .filter(column -> !alias.isEmpty() || !merged.contains(column))
        .toList();
  }

  Optional<ColumnReference> find(String alias, String name) {
    return named(columns(alias), name)
        .or(() -> outer == null ? Optional.empty() : outer.find(alias, name));
  }

  /** Prefers a name in exactly the same letter case. */
  static Optional<ColumnReference> named(List<ColumnReference> columns, String name) {
    return columns.stream()
        .filter(column -> column.column().name().equals(name))
        .findFirst()
        .or(
            () ->
                columns.stream()
                    .filter(column -> column.column().name().equalsIgnoreCase(name))
                    .findFirst());
  }
}
