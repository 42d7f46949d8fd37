package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.batch.Digits;
import java.time.LocalDate;

/** Converts the cells of dates and times to DuckDB's counts of days and microseconds. */
final class DuckDbMoments {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int MICRO_DIGITS = 6;

  private DuckDbMoments() {}

  static int days(byte[] data, int from, int to) {
    if (data[to - 1] == 'y') {
      return data[from] == '-' ? -Integer.MAX_VALUE : Integer.MAX_VALUE;
    }
    long days = epochDay(data, from, to);
    if (Math.abs(days) >= Integer.MAX_VALUE) {
      throw outOfRange();
    }
    return (int) days;
  }

  static long micros(byte[] data, int from, int to) {
    if (data[to - 1] == 'y') {
      return data[from] == '-' ? -Long.MAX_VALUE : Long.MAX_VALUE;
    }
    long days = epochDay(data, from, to);
    if (Math.abs(days) >= Long.MAX_VALUE / MICROS_PER_DAY) {
      throw outOfRange();
    }
    return days * MICROS_PER_DAY + microsOfDay(data, Digits.skip(data, from, to) + 7, to);
  }

  static long microsOfDay(byte[] data, int from, int to) {
    long micros =
        (number(data, from, from + 2) * 60L + number(data, from + 3, from + 5)) * 60
            + number(data, from + 6, from + 8);
    int end = from + 8 < to && data[from + 8] == '.' ? Digits.skip(data, from + 9, to) : from;
    for (int at = from + 9; at < from + 9 + MICRO_DIGITS; at++) {
      micros = micros * 10 + (at < end ? data[at] - '0' : 0);
    }
    return micros;
  }

  /** DuckDB puts the era after the date, and ignores it at the end. */
  static String toDuckDb(String cell) {
    return cell.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2");
  }

  static String fromDuckDb(String text) {
    return text.contains("(") ? text.replace(" (BC)", "") + " BC" : text;
  }

  private static long epochDay(byte[] data, int from, int to) {
    int dash = Digits.skip(data, from, to);
    int year = number(data, from, dash);
    return LocalDate.of(
            data[to - 1] == 'C' ? 1 - year : year,
            number(data, dash + 1, dash + 3),
            number(data, dash + 4, dash + 6))
        .toEpochDay();
  }

  private static int number(byte[] data, int from, int to) {
    int number = 0;
    for (int at = from; at < to; at++) {
      number = number * 10 + data[at] - '0';
    }
    return number;
  }

  private static ArithmeticException outOfRange() {
    return new ArithmeticException("is outside DuckDB's range of dates");
  }
}
