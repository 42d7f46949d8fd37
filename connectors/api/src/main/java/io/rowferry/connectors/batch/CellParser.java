package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberInput;
import io.rowferry.connectors.StoreException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.stream.LongStream;

/**
 * Parses cells into binary values. Each cell lies between {@code from} and {@code to}, and has
 * already been checked against its column's type.
 */
public final class CellParser {
  /** The most digits that a long always holds. */
  public static final int LONG_DIGITS = 18;

  /** Where the time begins in a timestamp. */
  public static final int TIME_START = 11;

  private static final int CLOCK_LENGTH = 8;
  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

  private CellParser() {}

  public static long tenTo(int power) {
    return POWERS[power];
  }

  /** An unsigned 64-bit integer is returned as a long with the same bits. */
  public static long integer(byte[] data, int from, int to) {
    return data[from] == '-' ? -digits(data, from + 1, to) : digits(data, from, to);
  }

  /** Parses a decimal of at most {@link #LONG_DIGITS} digits. */
  public static long unscaled(byte[] data, int from, int to, int scale) {
    int first = data[from] == '-' ? from + 1 : from;
    int point = first;
    while (point < to && data[point] != '.') {
      point++;
    }
    long value = digits(data, first, point) * POWERS[scale] + fraction(data, point + 1, to, scale);
    return first == from ? value : -value;
  }

  public static BigDecimal decimal(byte[] data, int from, int to, int scale) {
    return new BigDecimal(new String(data, from, to - from, US_ASCII))
        .setScale(scale, RoundingMode.UNNECESSARY);
  }

  public static double toDouble(byte[] data, int from, int to) {
    return NumberInput.parseDouble(new String(data, from, to - from, US_ASCII), true);
  }

  public static float toFloat(byte[] data, int from, int to) {
    return NumberInput.parseFloat(new String(data, from, to - from, US_ASCII), true);
  }

  /** Parses the date of a date or a timestamp. */
  public static long epochDay(byte[] data, int from, int to) {
    // Rows that are re-encoded from an existing ORC file have not been checked.
    if (data[from + 4] != '-' || data[to - 1] > '9') {
      throw StoreException.badRow("The date is outside the years 1 to 9999.", null);
    }
    return LocalDate.of(
            (int) digits(data, from, from + 4),
            (int) digits(data, from + 5, from + 7),
            (int) digits(data, from + 8, from + 10))
        .toEpochDay();
  }

  public static long epochSecond(byte[] data, int from, int to) {
    return epochDay(data, from, to) * CellFormatter.SECONDS_PER_DAY
        + second(data, from + TIME_START);
  }

  /** Returns a time's whole seconds since midnight. */
  public static long second(byte[] data, int from) {
    return digits(data, from, from + 2) * 3600
        + digits(data, from + 3, from + 5) * 60
        + digits(data, from + 6, from + CLOCK_LENGTH);
  }

  /** Returns a time's fraction of a second, scaled to {@code places} digits. */
  public static long fractionOfSecond(byte[] data, int from, int to, int places) {
    return fraction(data, from + CLOCK_LENGTH + 1, to, places);
  }

  private static long fraction(byte[] data, int from, int to, int places) {
    int count = Math.max(0, Math.min(to - from, places));
    if (digits(data, from + count, to) != 0) {
      throw StoreException.badRow("The value would be rounded to " + places + " places.", null);
    }
    return digits(data, from, from + count) * POWERS[places - count];
  }

  private static long digits(byte[] data, int from, int to) {
    long value = 0;
    for (int at = from; at < to; at++) {
      int digit = data[at] - '0';
      if (digit < 0 || digit > 9) {
        throw StoreException.badRow("The value is not of its column's type.", null);
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
