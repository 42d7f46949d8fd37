package io.rowferry.connectors.sql.translation;

import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that a grouped query uses without grouping by them. If keys and join conditions
 * prove that such a column has one value in each group, grouping by it as well changes nothing.
 * Otherwise the source picks a value at will, and no translation can match it.
 */
final class Grouping {
  private final List<Scope.Range> ranges;
  private final Set<ColumnReference> local;
  private final List<Expression> keys;
  private final Set<ColumnReference> determined = new HashSet<>();

  private Grouping(Scope scope, List<Expression> keys) {
    this.ranges = scope.ranges();
    this.local = ranges.stream().flatMap(range -> range.columns().stream()).collect(toSet());
    this.keys = keys;
  }

  /** Returns the keys, followed by the other columns that the {@code results} need. */
  static List<Expression> complete(
      Scope scope,
      List<Expression> keys,
      List<Expression> results,
      Query.@Nullable From from,
      @Nullable Expression where) {
    boolean aggregates = results.stream().flatMap(Expression::walk).anyMatch(Grouping::isAggregate);
    if (keys.isEmpty() && !aggregates) {
      return keys;
    }
    Grouping grouping = new Grouping(scope, keys);
    List<ColumnReference> loose = results.stream().flatMap(grouping::ungrouped).distinct().toList();
    if (!keys.isEmpty() && !loose.isEmpty()) {
      grouping.determine(from, where);
    }
    for (ColumnReference column : loose) {
      if (!grouping.determined.contains(column)) {
        throw new UnsupportedSqlException(
            "the column "
                + column.alias()
                + "."
                + column.column().name()
                + ", which is neither aggregated nor determined by GROUP BY");
      }
    }
    return Stream.concat(keys.stream(), loose.stream()).toList();
  }

  private static boolean isAggregate(Expression expression) {
    return expression instanceof Aggregate aggregate && aggregate.window() == null;
  }

  private Stream<ColumnReference> ungrouped(Expression expression) {
    if (keys.contains(expression) || isAggregate(expression)) {
      return Stream.empty();
    }
    if (expression instanceof ColumnReference || expression instanceof Subquery) {
      return Queries.references(expression)
          .filter(column -> local.contains(column) && !keys.contains(column));
    }
    return expression.children().stream().flatMap(this::ungrouped);
  }

  private void determine(Query.@Nullable From from, @Nullable Expression where) {
    local.stream().filter(keys::contains).forEach(determined::add);
    int known = -1;
    while (determined.size() > known) {
      known = determined.size();
      followEqualities(where, column -> true);
      followJoins(from);
      for (Scope.Range range : ranges) {
        Set<String> names =
            range.columns().stream()
                .filter(determined::contains)
                .map(column -> column.column().name())
                .collect(toSet());
        if (range.keys().stream().anyMatch(key -> !key.isEmpty() && names.containsAll(key))) {
          determined.addAll(range.columns());
        }
      }
    }
  }

  private void followJoins(Query.@Nullable From from) {
    if (!(from instanceof Query.Join join)
        || join.type() == Query.JoinType.FULL
        || join.type() == Query.JoinType.RIGHT) {
      return;
    }
    followJoins(join.left());
    Expression condition = join.condition();
    if (join.type() == Query.JoinType.INNER) {
      followJoins(join.right());
      followEqualities(condition, column -> true);
    } else if (condition != null && !(join.right() instanceof Query.Join)) {
      // An outer join gives one group the same match only if the whole condition sees the same
      // values.
      String alias = alias(join.right());
      if (Queries.references(condition)
          .allMatch(column -> column.alias().equals(alias) || isDetermined(column))) {
        followEqualities(condition, column -> column.alias().equals(alias));
      }
    }
  }

  private void followEqualities(
      @Nullable Expression condition, Predicate<ColumnReference> allowed) {
    if (condition == null) {
      return;
    }
    if (Calls.is(condition, Operation.AND)) {
      condition.children().forEach(part -> followEqualities(part, allowed));
    } else if (Calls.is(condition, Operation.EQUAL)) {
      for (int side = 0; side < 2; side++) {
        if (condition.children().get(side) instanceof ColumnReference column
            && allowed.test(column)
            && isDetermined(condition.children().get(1 - side))) {
          determined.add(column);
        }
      }
    }
  }

  private boolean isDetermined(Expression value) {
    return value instanceof Literal
        || (value instanceof ColumnReference column
            && (determined.contains(column) || !local.contains(column)));
  }

  private static String alias(Query.From item) {
    return item instanceof Query.Stored stored
        ? stored.alias()
        : item instanceof Query.Common common ? common.alias() : ((Query.Derived) item).alias();
  }
}
