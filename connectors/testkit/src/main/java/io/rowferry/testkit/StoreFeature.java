package io.rowferry.testkit;

/**
 * Something that not every SQL store can do. The contracts test each feature where a store supports
 * it, and test the refusal or the documented substitute where it does not.
 */
public enum StoreFeature {
  /** A varchar keeps the empty string apart from NULL. */
  EMPTY_STRINGS,
  /** A text can contain the character U+0000. */
  NUL_CHARACTERS,
  /** A column rejects a text that is longer than its declared length. */
  ENFORCED_LENGTHS,
  /** An int column holds exactly the range of a four-byte integer. */
  FOUR_BYTE_INTEGERS,
  /** There is a single-precision floating-point type. */
  FOUR_BYTE_FLOATS,
  /** A decimal column enforces its declared precision and scale. */
  ENFORCED_DECIMAL_PRECISION,
  /** A decimal is returned with the trailing zeros of its column's scale. */
  DECIMAL_SCALE,
  /** A decimal with no declared precision keeps each value's own scale. */
  UNBOUNDED_DECIMALS,
  /** The date type has no time of day. */
  DATES_WITHOUT_TIME,
  /** A time column enforces its declared number of fractional digits. */
  ENFORCED_TIME_PRECISION,
  /** The ten days that the Gregorian reform skipped in October 1582 are valid dates. */
  PROLEPTIC_GREGORIAN_CALENDAR,
  /** A timestamp can be infinite, or later than the year 9999. */
  EXTREME_TIMESTAMPS,
  /** A date can have zero as its year, month or day. */
  ZERO_DATES,
  /** A column name can be 64 bytes long. */
  LONG_NAMES,
  /** A name can contain a double quote. */
  QUOTES_IN_NAMES,
  /** A copy can create two tables whose names differ only in letter case. */
  CASE_SENSITIVE_TABLE_NAMES,
  /** A load can keep the table's triggers from firing. */
  TRIGGER_SUPPRESSION
}
