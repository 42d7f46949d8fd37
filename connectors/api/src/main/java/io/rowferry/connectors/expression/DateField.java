package io.rowferry.connectors.expression;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.expression.Expression.Literal;

/** A field of a date or a time, which is also a unit of intervals. */
public enum DateField {
  YEAR,
  QUARTER,
  MONTH,
  DAY,
  HOUR,
  MINUTE,
  /** Whole seconds. */
  SECOND,
  /** From 1 for Monday to 7 for Sunday. Not a unit. */
  DAY_OF_WEEK,
  /** From 1. Not a unit. */
  DAY_OF_YEAR;

  public Literal literal() {
    return Literal.of(name());
  }

  /** Reads an argument that {@link #literal} made. */
  public static DateField of(Expression argument) {
    return valueOf(requireNonNull(((Literal) argument).value()));
  }

  public boolean isTimeOfDay() {
    return this == HOUR || this == MINUTE || this == SECOND;
  }
}
