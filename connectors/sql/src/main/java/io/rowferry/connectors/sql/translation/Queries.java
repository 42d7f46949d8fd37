package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Query.SortKey;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks and rebuilds queries. */
final class Queries {
  private Queries() {}

  static Query.Select select(
      List<String> names,
      List<Expression> values,
      Query.@Nullable From from,
      List<SortKey> order,
      Query.@Nullable Limit limit) {
    return new Query.Select(
        false,
        columns(names, values, List.of()),
        values,
        from,
        null,
        List.of(),
        null,
        order,
        limit);
  }

  /** {@code merged} are the values by which the query groups rows or removes duplicates. */
  static List<TypedColumn> columns(
      List<String> names, List<Expression> values, List<Expression> merged) {
    return IntStream.range(0, names.size())
        .mapToObj(
            at -> {
              Expression value = values.get(at);
              boolean chosen =
                  value.type().is(Kind.TEXT)
                      && value
                          .walk()
                          .anyMatch(
                              part ->
                                  part.type().collation().ignoresCase() && merged.contains(part));
              return new TypedColumn(
                  names.get(at),
                  value.type(),
                  Variation.of(value).max(chosen ? Variation.LETTER_CASE : Variation.NONE));
            })
        .toList();
  }

  static List<String> names(Query query) {
    return query.columns().stream().map(TypedColumn::name).toList();
  }

  static Query renamed(Query query, List<String> names) {
    if (names.size() != query.columns().size()) {
      throw new UnsupportedSqlException("a query whose columns do not match its list of names");
    }
    return rebuilt(query, names, (at, value) -> value);
  }

  /** Converts each column to the given type, as a branch of a set operation needs. */
  static Query converted(Query query, List<ExpressionType> types, SourceRules rules) {
    return rebuilt(
        query,
        names(query),
        (at, value) -> {
          ExpressionType type = types.get(at);
          return Coercions.to(
              type.is(Kind.TEXT) && !value.type().is(Kind.TEXT)
                  ? rules.text(value)
                  : Coercions.isUntyped(value) ? rules.convert(value, type) : value,
              type);
        });
  }

  /** Stands for a column when its type is unified with others. A constant adapts to them. */
  static Expression representative(Query query, int column) {
    return query instanceof Query.Select select
            && select.values().get(column) instanceof Literal literal
        ? literal
        : new ColumnReference("", null, query.columns().get(column));
  }

  static Query combined(Query.SetOperator operator, Query left, Query right) {
    List<TypedColumn> columns =
        IntStream.range(0, left.columns().size())
            .mapToObj(
                at -> {
                  TypedColumn first = left.columns().get(at);
                  TypedColumn second = right.columns().get(at);
                  return new TypedColumn(
                      first.name(),
                      Coercions.widest(
                          List.of(
                              new Literal(null, first.type()), new Literal(null, second.type()))),
                      first
                          .variation()
                          .max(second.variation())
                          .max(
                              operator != Query.SetOperator.UNION_ALL
                                      && first.type().collation().ignoresCase()
                                  ? Variation.LETTER_CASE
                                  : Variation.NONE));
                })
            .toList();
    return new Query.SetOperation(operator, left, right, columns);
  }

  /** The grouping columns of a query are a key of its result, if it returns them all. */
  static List<List<String>> keys(Query query) {
    if (query instanceof Query.Select select && !select.groupBy().isEmpty()) {

      if (select.values().containsAll(select.groupBy())) {
        return List.of(
            select.groupBy().stream()
                .map(value -> select.columns().get(select.values().indexOf(value)).name())
                .toList());
      }
    }
    return List.of();
  }

  /** Every column that a query mentions, at any depth. */
  static Stream<ColumnReference> references(Query query) {
    if (query instanceof Query.SetOperation set) {
      return Stream.concat(references(set.left()), references(set.right()));
    }
    if (query instanceof Query.With with) {
      return Stream.concat(
          with.tables().stream().flatMap(table -> references(table.query())),
          references(with.body()));
    }
    Query.Select select = (Query.Select) query;
    Stream<Expression> clauses =
        Stream.of(
                select.values().stream(),
                Stream.ofNullable(select.where()),
                select.groupBy().stream(),
                Stream.ofNullable(select.having()),
                select.order().stream().map(SortKey::value))
            .flatMap(clause -> clause);
    return Stream.concat(clauses.flatMap(Queries::references), references(select.from()));
  }

  static Stream<ColumnReference> references(Expression expression) {
    return expression
        .walk()
        .flatMap(
            part ->
                part instanceof ColumnReference column
                    ? Stream.of(column)
                    : part instanceof Subquery subquery
                        ? references(subquery.query())
                        : Stream.empty());
  }

  private static Stream<ColumnReference> references(Query.@Nullable From from) {
    if (from instanceof Query.Join join) {
      return Stream.of(
              references(join.left()),
              references(join.right()),
              Stream.ofNullable(join.condition()).flatMap(Queries::references))
          .flatMap(part -> part);
    }
    return from instanceof Query.Derived derived ? references(derived.query()) : Stream.empty();
  }

  private static Query rebuilt(
      Query query, List<String> names, BiFunction<Integer, Expression, Expression> change) {
    if (query instanceof Query.SetOperation set) {
      return combined(
          set.operator(), rebuilt(set.left(), names, change), rebuilt(set.right(), names, change));
    }
    if (query instanceof Query.With with) {
      return new Query.With(with.recursive(), with.tables(), rebuilt(with.body(), names, change));
    }
    Query.Select select = (Query.Select) query;
    List<Expression> values =
        IntStream.range(0, names.size())
            .mapToObj(at -> change.apply(at, select.values().get(at)))
            .toList();
    return new Query.Select(
        select.distinct(),
        columns(names, values, select.distinct() ? values : select.groupBy()),
        values,
        select.from(),
        select.where(),
        select.groupBy(),
        select.having(),
        select.order(),
        select.limit());
  }
}
