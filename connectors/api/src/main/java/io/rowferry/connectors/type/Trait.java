package io.rowferry.connectors.type;

/** A way in which a type differs from the plainest of its kind. */
public enum Trait {
  /** The store does not enforce the type, so a value may be anything. */
  LOOSE,
  UNSIGNED,
  /** Holds {@code NaN}. */
  NAN,
  /** Holds {@code Infinity} and {@code -Infinity}. */
  INFINITY,
  /** A FLOAT that stores {@code -0} as 0. */
  ONE_ZERO,
  /** Holds the NUL character. */
  NUL,
  /** The store would keep an empty value as NULL, so one is refused. */
  NO_EMPTY,
  /** The same store, where the user has allowed that: an empty value becomes NULL. */
  EMPTY_AS_NULL,
  /** The length of a text counts bytes, not characters. */
  LENGTH_IN_BYTES,
  /** Has a fixed length: trailing blanks mean nothing in text, and bytes and bits are filled up. */
  PADDED,
  /** Text is any of the labels, with commas between them and in their order. */
  LABEL_SET,
  /** Text that looks like a number is stored as one. */
  NUMERIC_AFFINITY,
  /** Numbers other than 64-bit integers are stored as doubles. */
  DOUBLE_BACKED,
  /** An integer that is 0 or from 1901 to 2155. */
  YEAR,
  /** Holds years before 1 and after 9999 and infinite dates, as PostgreSQL spells them. */
  FAR_DATES,
  /** Holds dates that no calendar has, such as {@code 2022-00-00}. */
  ZERO_DATES,
  /**
   * Each value has an offset from UTC of its own. A TEXT with this trait spells such an INSTANT.
   */
  OFFSET,
  /** A time that may be negative or longer than a day. */
  DURATION,
  /** JSON is stored parsed: spacing, the order of keys and repeated keys are lost. */
  NORMALIZED,
  /** JSON is a value in a line of JSON, so it can have no line break and no spaces around it. */
  ONE_LINE,
  /** An OTHER type that rounds what it is given without a word. */
  ROUNDS,
  /** An OTHER type that may read another type's spelling, and drop what it has no room for. */
  COERCES,
  /** The column converts nothing: the number 1 and the text 1 are two values in it. */
  UNTYPED
}
