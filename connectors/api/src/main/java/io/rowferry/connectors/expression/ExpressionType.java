package io.rowferry.connectors.expression;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;

/**
 * The type of a column or an expression.
 *
 * @param collation {@link Collation#EXACT} for anything but text
 */
public record ExpressionType(ValueType value, Collation collation) {
  public static final ExpressionType BOOLEAN = of(Kind.BOOLEAN);
  public static final ExpressionType INTEGER = of(ValueType.precise(Kind.INTEGER, 64));
  public static final ExpressionType DOUBLE = of(ValueType.precise(Kind.FLOAT, 64));
  public static final ExpressionType TEXT = of(Kind.TEXT);
  public static final ExpressionType DATE = of(Kind.DATE);

  /** The scale of a decimal whose values each have their own number of fractional digits. */
  public static final int ANY_SCALE = -1;

  private static final int MAX_DIGITS = 65;

  public static ExpressionType of(ValueType value) {
    return new ExpressionType(value, Collation.EXACT);
  }

  public static ExpressionType of(Kind kind) {
    return of(ValueType.of(kind));
  }

  public static ExpressionType text(Collation collation) {
    return new ExpressionType(ValueType.of(Kind.TEXT), collation);
  }

  public static ExpressionType decimal(int scale) {
    return of(scale == ANY_SCALE ? ValueType.decimal(0, 0) : ValueType.decimal(MAX_DIGITS, scale));
  }

  /** A TIME, TIMESTAMP or INSTANT with this many fractional digits. */
  public static ExpressionType temporal(Kind kind, int digits) {
    return of(ValueType.precise(kind, digits));
  }

  public Kind kind() {
    return value.kind();
  }

  public boolean is(Kind wanted) {
    return kind() == wanted;
  }

  /** The fractional digits of an exact number or a time, or {@link #ANY_SCALE}. */
  public int scale() {
    if (is(Kind.DECIMAL)) {
      return value.precision() == 0 ? ANY_SCALE : Math.max(0, value.scale());
    }
    return is(Kind.TIME) || is(Kind.TIMESTAMP) || is(Kind.INSTANT) ? value.precision() : 0;
  }

  public boolean isNumber() {
    return is(Kind.INTEGER) || is(Kind.DECIMAL) || is(Kind.FLOAT);
  }

  /** Whether the value has a date, with or without a time of day. */
  public boolean hasDate() {
    return is(Kind.DATE) || is(Kind.TIMESTAMP) || is(Kind.INSTANT);
  }
}
