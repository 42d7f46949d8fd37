package io.rowferry.connectors.expression;

import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.type.Kind;
import java.util.Set;

/**
 * How two correct evaluations of one expression on the same rows may differ.
 *
 * @param separator the text between the items of a list whose order may differ; otherwise empty
 */
public record Variation(Extent extent, String separator) {
  public static final Variation NONE = new Variation(Extent.NONE, "");
  public static final Variation LAST_DIGITS = new Variation(Extent.LAST_DIGITS, "");
  public static final Variation LETTER_CASE = new Variation(Extent.LETTER_CASE, "");
  public static final Variation ANY = new Variation(Extent.ANY, "");

  /** In rising order. */
  public enum Extent {
    NONE,
    /** A sum of floating-point numbers, or a quotient whose length the engine chooses. */
    LAST_DIGITS,
    /** One of several texts that differ only in case, which a collation treats as equal. */
    LETTER_CASE,
    /** A list that was aggregated without ORDER BY. */
    LIST_ORDER,
    /** The value depends on the clock or on chance. */
    ANY
  }

  public static Variation of(Expression expression) {
    if (expression instanceof ColumnReference reference) {
      return reference.column().variation();
    }
    if (expression instanceof Subquery subquery) {
      return subquery.form() == Subquery.Form.VALUE
          ? subquery.query().columns().get(0).variation()
          : NONE;
    }
    Variation inner =
        expression.children().stream().map(Variation::of).reduce(NONE, Variation::max);
    if (expression instanceof Call call && call.operation() == Operation.COLLATE) {
      return inner;
    }
    if (inner.extent.compareTo(Extent.LIST_ORDER) >= 0
        || (expression instanceof Call call && call.operation().isVolatile())) {
      return ANY;
    }
    if (expression instanceof Aggregate aggregate
        && aggregate.function() == AggregateFunction.LIST
        && aggregate.order().isEmpty()) {
      return aggregate.arguments().get(1) instanceof Literal separator && separator.value() != null
          ? new Variation(Extent.LIST_ORDER, separator.value())
          : ANY;
    }
    if (expression instanceof Call call
        && (call.operation() == Operation.ROUND || call.operation() == Operation.TRUNCATE)
        && call.type().is(Kind.DECIMAL)) {
      return NONE;
    }
    if (expression.type().is(Kind.TEXT)) {
      boolean chosen =
          expression instanceof Aggregate aggregate
              && expression.type().collation().ignoresCase()
              && (aggregate.function() == AggregateFunction.MIN
                  || aggregate.function() == AggregateFunction.MAX
                  || aggregate.distinct());
      return chosen || inner.equals(LETTER_CASE) ? LETTER_CASE : NONE;
    }
    return isInexact(expression) || (expression.type().isNumber() && inner.equals(LAST_DIGITS))
        ? LAST_DIGITS
        : NONE;
  }

  public Variation max(Variation other) {
    if (extent == other.extent) {
      return equals(other) ? this : ANY;
    }
    return extent.compareTo(other.extent) > 0 ? this : other;
  }

  private static boolean isInexact(Expression expression) {
    ExpressionType type = expression.type();
    boolean openScale = type.is(Kind.DECIMAL) && type.scale() == ExpressionType.ANY_SCALE;
    if (expression instanceof Aggregate aggregate) {
      return aggregate.function() == AggregateFunction.AVERAGE
          ? openScale || type.is(Kind.FLOAT)
          : aggregate.function() == AggregateFunction.SUM && type.is(Kind.FLOAT);
    }
    return expression instanceof Call call
        && ((call.operation() == Operation.DIVIDE && openScale)
            || Set.of(Operation.POWER, Operation.EXP, Operation.LN).contains(call.operation()));
  }
}
