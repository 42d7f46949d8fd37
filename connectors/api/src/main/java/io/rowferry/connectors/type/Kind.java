package io.rowferry.connectors.type;

/** A family of values. In a batch, every kind but BINARY is UTF-8 text in the format given here. */
public enum Kind {
  /** {@code 1} or {@code 0}. */
  BOOLEAN,
  /** Decimal digits. Precision is the width in bits. */
  INTEGER,
  /** Digits with no exponent, {@code NaN} or {@code [-]Infinity}. Precision 0 is unbounded. */
  DECIMAL,
  /** Any text that parses back to the same bits. Precision is 32 or 64. */
  FLOAT,
  TEXT,
  /** The bytes themselves. */
  BINARY,
  /** A string of {@code 0} and {@code 1}. */
  BITS,
  /** {@code 2024-05-06}. */
  DATE,
  /**
   * {@code 07:08:09.000123}. Precision is the number of fractional digits, here and in the next
   * two.
   */
  TIME,
  /** {@code 2024-05-06 07:08:09.000123}, in no zone. */
  TIMESTAMP,
  /** Formatted like a TIMESTAMP, in UTC. */
  INSTANT,
  /** Lower case, with hyphens. */
  UUID,
  JSON,
  /** The store's own text for a type that only it knows. The store validates what is written. */
  OTHER
}
