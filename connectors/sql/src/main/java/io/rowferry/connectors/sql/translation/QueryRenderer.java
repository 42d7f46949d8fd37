package io.rowferry.connectors.sql.translation;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Writes the clauses of a query, and leaves its expressions to an engine's renderer. */
final class QueryRenderer {
  private final ExpressionRenderer renderer;

  /** What becomes of a query's columns. */
  private enum Results {
    /** The view returns them. A table's column keeps the type that it has on the target. */
    RETURNED,
    NESTED,
    /** A set operation compares them. */
    COMPARED,
    RECURSIVE
  }

  QueryRenderer(ExpressionRenderer renderer) {
    this.renderer = renderer;
  }

  String view(Query query) {
    List<String> names = Queries.names(query).stream().map(renderer.names()::fold).toList();
    for (String name : names) {
      if (names.indexOf(name) != names.lastIndexOf(name)) {
        throw new UnsupportedSqlException(
            "a view with two columns that would both be called " + name);
      }
    }
    return query(query, Results.RETURNED, "\n");
  }

  /** The names and types that the columns of {@link #view} have on the target. */
  List<TypedColumn> viewColumns(Query query) {
    if (query instanceof Query.With with) {
      return viewColumns(with.body());
    }
    return IntStream.range(0, query.columns().size())
        .mapToObj(
            at -> {
              TypedColumn column = query.columns().get(at);
              ExpressionType type =
                  query instanceof Query.Select select
                          && renderer.passesThrough(select.values().get(at))
                      ? renderer.target((ColumnReference) select.values().get(at)).type()
                      : renderer.resultType(column.type());
              return new TypedColumn(
                  renderer.names().fold(column.name()), type, column.variation());
            })
        .toList();
  }

  String nested(Query query) {
    return query(query, Results.NESTED, " ");
  }

  private String query(Query query, Results results, String space) {
    if (query instanceof Query.With with) {
      return with.tables().stream()
              .map(
                  table ->
                      renderer.quote(table.name())
                          + " AS ("
                          + query(
                              table.query(),
                              with.recursive() && table.query() instanceof Query.SetOperation
                                  ? Results.RECURSIVE
                                  : Results.NESTED,
                              " ")
                          + ")")
              .collect(joining("," + space, with.recursive() ? "WITH RECURSIVE " : "WITH ", space))
          + query(with.body(), results, space);
    }
    if (query instanceof Query.SetOperation set) {
      Results branches =
          results == Results.RECURSIVE || results == Results.COMPARED
              ? results
              : set.operator() == Query.SetOperator.UNION_ALL ? Results.NESTED : Results.COMPARED;
      boolean chained =
          set.left() instanceof Query.SetOperation left && left.operator() == set.operator();
      return (chained ? query(set.left(), branches, space) : branch(set.left(), branches, space))
          + space
          + set.operator().name().replace('_', ' ')
          + space
          + branch(set.right(), branches, space);
    }
    return select((Query.Select) query, results, space);
  }

  private String branch(Query query, Results results, String space) {
    String sql = query(query, results, space);
    return query instanceof Query.Select select
            && select.order().isEmpty()
            && select.limit() == null
        ? sql
        : "(" + sql + ")";
  }

  private String select(Query.Select select, Results results, String space) {
    StringJoiner rows = new StringJoiner(space, space, "").setEmptyValue("");
    if (select.from() != null) {
      rows.add("FROM " + from(select.from(), space));
    }
    if (select.where() != null) {
      rows.add("WHERE " + renderer.bare(select.where()));
    }
    StringJoiner sql = new StringJoiner(space);
    renderer.grouped(
        select.groupBy(),
        groupBy -> {
          sql.add(
              IntStream.range(0, select.values().size())
                  .mapToObj(
                      at ->
                          column(select.values().get(at), results, select.distinct())
                              + " AS "
                              + renderer.quote(select.columns().get(at).name()))
                  .collect(
                      joining(
                          "," + space + (space.equals("\n") ? "  " : ""),
                          select.distinct() ? "SELECT DISTINCT " : "SELECT ",
                          rows.toString())));
          if (!groupBy.isEmpty()) {
            sql.add("GROUP BY " + groupBy);
          }
          if (select.having() != null) {
            sql.add("HAVING " + renderer.bare(select.having()));
          }
          if (!select.order().isEmpty()) {
            sql.add("ORDER BY " + renderer.sortKeys(select.order()));
          }
        });
    Query.Limit limit = select.limit();
    if (limit != null) {
      sql.add("LIMIT " + limit.rows() + (limit.offset() == 0 ? "" : " OFFSET " + limit.offset()));
    }
    return sql.toString();
  }

  private String column(Expression value, Results results, boolean distinct) {
    if (results == Results.RECURSIVE) {
      return renderer.recursiveColumn(renderer.value(value), value.type());
    }
    boolean compared = distinct || results == Results.COMPARED;
    if (results == Results.RETURNED
        && renderer.passesThrough(value)
        && !(compared && renderer.comparesAsItIs(value))) {
      return renderer.unadapted(value);
    }
    return compared ? renderer.distinctKey(value) : renderer.collated(value);
  }

  private String from(Query.From from, String space) {
    if (from instanceof Query.Stored stored) {
      return renderer.dialect.qualified(renderer.names().relation(stored.name()))
          + " AS "
          + renderer.quote(stored.alias());
    }
    if (from instanceof Query.Common common) {
      return renderer.quote(common.name()) + " AS " + renderer.quote(common.alias());
    }
    if (from instanceof Query.Derived derived) {
      return "(" + nested(derived.query()) + ") AS " + renderer.quote(derived.alias());
    }
    Query.Join join = (Query.Join) from;
    String right =
        join.right() instanceof Query.Join
            ? "(" + from(join.right(), " ") + ")"
            : from(join.right(), " ");
    Expression condition = join.condition();
    return from(join.left(), space)
        + space
        + (condition == null && join.type() == Query.JoinType.INNER
            ? "CROSS JOIN " + right
            : renderer.joinKeyword(join.type())
                + " "
                + right
                + " ON "
                + (condition == null ? "TRUE" : renderer.bare(condition)));
  }
}
