package io.rowferry.connectors.expression;

/** A function of several rows. Aggregates skip NULLs, and all but COUNT give NULL for no rows. */
public enum AggregateFunction {
  /** Without an argument, counts the rows. */
  COUNT,
  SUM,
  /** The average of exact numbers has at least 16 significant digits. */
  AVERAGE,
  MIN,
  MAX,
  /** Joins texts. The second argument is the separator. */
  LIST,
  ROW_NUMBER,
  RANK,
  DENSE_RANK,
  PERCENT_RANK,
  CUME_DIST,
  NTILE,
  LAG,
  LEAD,
  FIRST_VALUE,
  LAST_VALUE
}
