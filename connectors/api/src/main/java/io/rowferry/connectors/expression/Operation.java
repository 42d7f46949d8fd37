package io.rowferry.connectors.expression;

/**
 * The operators and functions that can be translated, each with one meaning on every engine. A
 * result is NULL if an argument is NULL, unless a comment says otherwise. Texts are compared by the
 * collation of the first argument. Positions in a text count characters from 1.
 */
public enum Operation {
  /** Three-valued, as are OR and IN. */
  AND,
  OR,
  NOT,
  /** Never NULL. */
  IS_NULL,
  /** Never NULL. */
  IS_TRUE,
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  /** Like EQUAL, but NULL equals NULL and differs from everything else. */
  NOT_DISTINCT,
  /** Whether the first argument equals one of the others. */
  IN,
  /** The wildcards are {@code %} and {@code _}. A backslash escapes. Trailing spaces count. */
  LIKE,
  /** Whether the text contains a match of a constant regular expression. */
  MATCHES,
  /** Pairs of a condition and a result, followed by the result if no condition is true. */
  CASE,
  /** The first argument that is not NULL. */
  COALESCE,
  /** NULL if two values are exactly equal, and otherwise the first. */
  NULL_IF,
  GREATEST,
  LEAST,
  /**
   * Converts to the result's type. A number becomes an integer only after it has been rounded. An
   * INSTANT and a TIMESTAMP are converted in the session's time zone.
   */
  CAST,
  /** The same text, with the result's collation. */
  COLLATE,

  /** Integers are computed in at least 64 bits, here and in the next two. */
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** Divides doubles, or exact numbers to at least 30 fractional digits. Zero is an error. */
  DIVIDE,
  /** Divides exact numbers and drops the fraction. Zero is an error. */
  INTEGER_DIVIDE,
  /** Has the sign of the dividend. Zero is an error. */
  REMAINDER,
  NEGATE,
  ABS,
  SIGN,
  CEILING,
  FLOOR,
  /** Rounds to a constant scale. Halves go away from zero in a decimal, and to even in a double. */
  ROUND,
  /** Cuts a number off at a constant scale. */
  TRUNCATE,
  POWER,
  SQUARE_ROOT,
  EXP,
  LN,
  BIT_AND,
  /** A double from 0 up to 1. */
  RANDOM,
  RANDOM_UUID,

  CONCAT,
  /** Joins the other arguments with the first one between them, and skips those that are NULL. */
  CONCAT_WITH_SEPARATOR,
  LOWER,
  UPPER,
  /** Changes only A to Z. */
  LOWER_ASCII,
  /** Changes only a to z. */
  UPPER_ASCII,
  CHARACTER_LENGTH,
  /** The number of bytes, in UTF-8 for a text. */
  BYTE_LENGTH,
  /** Takes a start of at least 1, and optionally a length of at least 0. */
  SUBSTRING,
  /** The last characters. Their number is at least 0. */
  RIGHT,
  /** Removes a constant character from both ends. */
  TRIM,
  TRIM_LEADING,
  TRIM_TRAILING,
  /** Replaces every exact occurrence of the second argument by the third. */
  REPLACE,
  /** Replaces every match of a constant regular expression by a constant text without groups. */
  REPLACE_MATCHES,
  /** Where the second argument first occurs in the first, or 0. */
  POSITION,
  /** The text before the first exact occurrence of the second argument, or all of it. */
  BEFORE_FIRST,
  /** Pads or cuts a text to a constant length, with a constant text that is not empty. */
  PAD_LEFT,
  PAD_RIGHT,
  REPEAT,
  REVERSE,
  /** In lower-case hexadecimal, of the text in UTF-8. */
  MD5,

  /** The INSTANT at which the statement started, cut off at the result's fractional digits. */
  NOW,
  /** The TIMESTAMP that a clock in UTC shows at an INSTANT. */
  IN_UTC,
  /**
   * A field of a DATE, TIME or TIMESTAMP, as an integer. The second argument names a {@link
   * DateField}.
   */
  EXTRACT,
  /**
   * The start of the period that contains a TIMESTAMP. The second argument names a {@link
   * DateField}.
   */
  START_OF,
  /**
   * Adds a whole number of units. The third argument names a {@link DateField}. A day that the
   * resulting month lacks becomes its last day.
   */
  ADD_INTERVAL,
  /** The first DATE minus the second. */
  DAYS_BETWEEN,
  /** The first TIMESTAMP minus the second. */
  MICROSECONDS_BETWEEN,
  /**
   * Formats a TIMESTAMP with a constant pattern. {@code %Y %m %d %H %M %S} are numbers with leading
   * zeros, {@code %B} and {@code %A} are the English names of the month and the day, and {@code %%}
   * is a percent sign.
   */
  FORMAT_TIME,

  /** Follows constant keys and array indexes. NULL if the document has no such element. */
  JSON_ELEMENT,
  /** A JSON string without its quotes, or another JSON value as text. JSON's null becomes NULL. */
  JSON_TEXT,
  /** Whether a text is a JSON document. */
  IS_JSON;

  /** Whether each evaluation may give another result. */
  public boolean isVolatile() {
    return this == NOW || this == RANDOM || this == RANDOM_UUID;
  }
}
