package io.rowferry.activities.conversion;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;

/** Decides which defaults are written into CREATE TABLE. */
final class InlineDefaults {
  private static final Set<Operation> CLOCK =
      Set.of(Operation.NOW, Operation.CAST, Operation.IN_UTC);

  private InlineDefaults() {}

  /**
   * Whether the target is sure to accept the default. Any other default gets a statement of its
   * own, so that its failure does not cost the table.
   */
  static boolean isSafe(Parsed<Expression> value, ExpressionType column) {
    Expression tree = value.tree();
    if (tree instanceof Expression.Literal literal) {
      String text = requireNonNullElse(literal.value(), "");
      ValueType type = column.value();
      if (!type.labels().isEmpty()) {
        return type.labels().contains(text);
      }
      return switch (type.kind()) {
        case TEXT -> text.indexOf(0) < 0 && (type.length() == 0 || text.length() <= type.length());
        case INTEGER, DECIMAL -> fits(text, type);
        case BOOLEAN, DATE, TIMESTAMP, INSTANT -> true;
        case FLOAT, BINARY, BITS, TIME, UUID, JSON, OTHER -> false;
      };
    }
    return tree != null
        && column.hasDate()
        && tree.walk()
            .allMatch(
                part -> part instanceof Expression.Call call && CLOCK.contains(call.operation()));
  }

  private static boolean fits(String number, ValueType type) {
    if (!number.matches("-?\\d+(\\.\\d+)?")) {
      return false;
    }
    BigInteger whole = new BigDecimal(number).toBigInteger();
    return type.kind() == Kind.INTEGER
        ? whole.bitLength() < type.signedBits()
        : type.precision() == 0
            || whole
                    .abs()
                    .compareTo(BigInteger.TEN.pow(Math.max(0, type.precision() - type.scale())))
                < 0;
  }
}
