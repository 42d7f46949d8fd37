package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import org.jspecify.annotations.Nullable;

/** Builds the tree of a FROM clause, and adds its items to a scope. */
final class FromBinder {
  private final QueryBinder queries;
  private final String schema;
  private final Function<TableName, Optional<Relation>> relations;
  private int unnamed;

  FromBinder(
      QueryBinder queries, String schema, Function<TableName, Optional<Relation>> relations) {
    this.queries = queries;
    this.schema = schema;
    this.relations = relations;
  }

  /** A subquery among the items sees {@code outer}, and not the other items. */
  Query.From bind(FromItem first, @Nullable List<Join> joins, Scope scope, Scope outer) {
    int before = scope.columns("").size();
    Query.From from = item(first, scope, outer);
    for (Join join : requireNonNullElse(joins, List.<Join>of())) {
      if (join.getOnExpressions().size() > 1 || join.isApply() || join.isSemi()) {
        throw queries.unsupported(join);
      }
      int split = scope.columns("").size();
      Query.From right = item(join.getFromItem(), scope, outer);
      Query.JoinType type =
          join.isLeft()
              ? Query.JoinType.LEFT
              : join.isRight()
                  ? Query.JoinType.RIGHT
                  : join.isFull() ? Query.JoinType.FULL : Query.JoinType.INNER;
      List<ColumnReference> columns = scope.columns("");
      List<Expression> conditions =
          new ArrayList<>(
              using(
                  join,
                  type,
                  columns.subList(before, split),
                  columns.subList(split, columns.size()),
                  scope));
      join.getOnExpressions()
          .forEach(
              on ->
                  conditions.add(
                      new ExpressionBinder(queries, scope, List.of(), Map.of(), false)
                          .condition(on)));
      from =
          new Query.Join(
              type,
              from,
              right,
              conditions.stream()
                  .reduce((left, next) -> Calls.test(Operation.AND, left, next))
                  .orElse(null));
    }
    return from;
  }

  private List<Expression> using(
      Join join,
      Query.JoinType type,
      List<ColumnReference> left,
      List<ColumnReference> right,
      Scope scope) {
    List<String> names =
        join.isNatural()
            ? right.stream()
                .map(column -> column.column().name())
                .filter(name -> Scope.named(left, name).isPresent())
                .toList()
            : join.getUsingColumns().stream()
                .map(column -> queries.sql().unmask(column.getColumnName()))
                .toList();
    if (!names.isEmpty() && (type == Query.JoinType.RIGHT || type == Query.JoinType.FULL)) {
      throw new UnsupportedSqlException("USING in a right or full join");
    }
    List<Expression> conditions = new ArrayList<>();
    for (String name : names) {
      ColumnReference kept = Scope.named(left, name).orElseThrow(() -> queries.unsupported(join));
      ColumnReference merged =
          Scope.named(right, name).orElseThrow(() -> queries.unsupported(join));
      scope.merge(merged);
      conditions.add(queries.rules().compare(Operation.EQUAL, List.of(kept, merged)));
    }
    return conditions;
  }

  private Query.From item(FromItem item, Scope scope, Scope outer) {
    MaskedSql sql = queries.sql();
    String alias = item.getAlias() == null ? null : sql.unmask(item.getAlias().getName());
    List<String> renamed =
        item.getAlias() == null || item.getAlias().getAliasColumns() == null
            ? List.of()
            : item.getAlias().getAliasColumns().stream()
                .map(column -> sql.unmask(column.name))
                .toList();
    if (item instanceof ParenthesedSelect select && !(item instanceof LateralSubSelect)) {
      Query query = queries.bind(select, outer);
      query = renamed.isEmpty() ? query : Queries.renamed(query, renamed);
      String name = alias == null ? "subquery" + ++unnamed : alias;
      scope.add(Scope.Range.of(name, null, query.columns(), Queries.keys(query)));
      return new Query.Derived(query, name);
    }
    if (item instanceof ParenthesedFromItem nested && alias == null) {
      return bind(nested.getFromItem(), nested.getJoins(), scope, outer);
    }
    if (!(item instanceof Table table)
        || !renamed.isEmpty()
        || table.getSampleClause() != null
        || table.getTimeTravel() != null) {
      throw queries.unsupported(item);
    }
    String name = sql.unmask(table.getName());
    String known = requireNonNullElse(alias, name);
    Optional<Query.CommonTable> common =
        table.getSchemaName() == null ? scope.commonTable(name) : Optional.empty();
    if (common.isPresent()) {
      scope.add(
          Scope.Range.of(
              known, null, common.get().query().columns(), Queries.keys(common.get().query())));
      return new Query.Common(common.get().name(), known);
    }
    TableName written =
        new TableName(
            table.getSchemaName() == null ? schema : sql.unmask(table.getSchemaName()), name);
    Relation relation =
        relations
            .apply(written)
            .orElseThrow(
                () ->
                    new UnsupportedSqlException(
                        "a query of " + written + ", because that table or view is not migrated"));
    scope.add(Scope.Range.of(known, relation.name(), relation.columns(), relation.keys()));
    return new Query.Stored(relation.name(), known);
  }
}
