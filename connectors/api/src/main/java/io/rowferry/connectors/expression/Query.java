package io.rowferry.connectors.expression;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed query. Every name in it has been resolved, and every star has been expanded. */
public sealed interface Query {
  List<TypedColumn> columns();

  /**
   * One SELECT.
   *
   * @param values the expression of each column
   * @param groupBy includes every column that the query uses outside an aggregate
   */
  record Select(
      boolean distinct,
      List<TypedColumn> columns,
      List<Expression> values,
      @Nullable From from,
      @Nullable Expression where,
      List<Expression> groupBy,
      @Nullable Expression having,
      List<SortKey> order,
      @Nullable Limit limit)
      implements Query {}

  /** Two queries whose columns have the same types. */
  record SetOperation(SetOperator operator, Query left, Query right, List<TypedColumn> columns)
      implements Query {}

  /** A query with common table expressions. */
  record With(boolean recursive, List<CommonTable> tables, Query body) implements Query {
    @Override
    public List<TypedColumn> columns() {
      return body.columns();
    }
  }

  /** One query of a WITH clause. */
  record CommonTable(String name, Query query) {}

  /** How a set operation combines rows. */
  enum SetOperator {
    UNION,
    UNION_ALL,
    INTERSECT,
    EXCEPT
  }

  /** One item of ORDER BY. A text sorts by its collation. */
  record SortKey(Expression value, boolean descending, boolean nullsFirst) {}

  /** Skips {@code offset} rows, and returns at most {@code rows} of the rest. */
  record Limit(long rows, long offset) {}

  /** An item of a FROM clause. */
  sealed interface From {}

  /** A table or a view. */
  record Stored(TableName name, String alias) implements From {}

  /** A reference to a common table expression. */
  record Common(String name, String alias) implements From {}

  /** A subquery in FROM. */
  record Derived(Query query, String alias) implements From {}

  /** Two joined items. An inner join without a condition is a cross join. */
  record Join(JoinType type, From left, From right, @Nullable Expression condition)
      implements From {}

  /** Which rows without a match a join keeps. */
  enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL
  }
}
