package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.type.Kind;
import java.math.BigDecimal;
import java.util.Set;

/**
 * Short ways to build the calls that rules need most. The arguments must have their final types.
 */
public final class Calls {
  private Calls() {}

  public static Expression test(Operation operation, Expression... arguments) {
    return Call.of(operation, ExpressionType.BOOLEAN, arguments);
  }

  public static Expression not(Expression condition) {
    return test(Operation.NOT, condition);
  }

  public static Expression integer(Operation operation, Expression... arguments) {
    return Call.of(operation, ExpressionType.INTEGER, arguments);
  }

  /** A CASE, from pairs of a condition and a result, and then the result for all other cases. */
  public static Expression choose(Expression... arguments) {
    return Call.of(Operation.CASE, arguments[1].type(), arguments);
  }

  public static Expression plus(Expression number, long more) {
    return Literals.integer(number)
        .<Expression>map(value -> Literal.of(value + more))
        .orElseGet(
            () ->
                integer(
                    more < 0 ? Operation.SUBTRACT : Operation.ADD,
                    number,
                    Literal.of(Math.abs(more))));
  }

  public static Expression atLeast(Expression number, long lowest) {
    if (lowest <= 0
        && number instanceof Call call
        && Set.of(Operation.CHARACTER_LENGTH, Operation.BYTE_LENGTH, Operation.POSITION)
            .contains(call.operation())) {
      return number;
    }
    return Literals.integer(number)
        .<Expression>map(value -> Literal.of(Math.max(value, lowest)))
        .orElseGet(() -> integer(Operation.GREATEST, number, Literal.of(lowest)));
  }

  public static Expression cast(Expression value, ExpressionType type) {
    return Call.of(Operation.CAST, type, value);
  }

  public static Expression round(Expression number, int scale) {
    return Call.of(
        Operation.ROUND,
        number.type().is(Kind.FLOAT)
            ? ExpressionType.DOUBLE
            : ExpressionType.decimal(Math.max(0, scale)),
        number,
        Literal.of(scale));
  }

  /** Turns a divisor of zero into NULL, for engines in which such a division gives NULL. */
  public static Expression nullIfZero(Expression divisor) {
    return isNonZeroConstant(divisor)
        ? divisor
        : Call.of(Operation.NULL_IF, divisor.type(), divisor, Literal.of(0));
  }

  public static boolean isNonZeroConstant(Expression number) {
    return number instanceof Literal literal
        && literal.value() != null
        && new BigDecimal(literal.value()).signum() != 0;
  }

  public static Expression orEmpty(Expression text) {
    return text instanceof Literal literal && literal.value() != null
        ? text
        : Call.of(Operation.COALESCE, text.type(), text, new Literal("", text.type()));
  }

  public static Expression now(int digits) {
    return Call.of(Operation.NOW, ExpressionType.temporal(Kind.INSTANT, digits));
  }

  /** The current time in the session's zone. */
  public static Expression localNow(int digits) {
    return cast(now(digits), ExpressionType.temporal(Kind.TIMESTAMP, digits));
  }

  public static Expression inUtc(Expression instant) {
    return Call.of(
        Operation.IN_UTC, ExpressionType.temporal(Kind.TIMESTAMP, instant.type().scale()), instant);
  }

  public static boolean is(Expression expression, Operation operation) {
    return expression instanceof Call call && call.operation() == operation;
  }
}
