package io.rowferry.activities.digest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.HashSink;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.batch.Digits;
import java.math.BigDecimal;

/**
 * Hashes a number without its leading zeros and the trailing zeros of its fraction.
 *
 * @param doubleBacked whether the sink stores every number but a 64-bit integer as a double
 */
record CanonicalDecimal(boolean doubleBacked) implements CanonicalForm {
  /** A double holds any number of this many characters exactly enough to print it again. */
  private static final int SHORT = 15;

  private static final int MAX_DOUBLE_LENGTH = 1100;

  @Override
  public void put(byte[] data, int from, int to, HashSink hash) {
    if ((!doubleBacked || to - from <= SHORT) && putPlain(data, from, to, hash)) {
      return;
    }
    byte[] plain =
        to - from > MAX_DOUBLE_LENGTH
            ? new byte[0]
            : plain(new String(data, from, to - from, US_ASCII));
    if (!putPlain(plain, 0, plain.length, hash)) {
      CanonicalForm.raw(data, from, to, hash);
    }
  }

  /** Rewrites a number as plain digits. Returns no bytes if the text is not a number. */
  private byte[] plain(String text) {
    try {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      if (Math.abs((long) number.scale()) > MAX_DOUBLE_LENGTH) {
        return new byte[0];
      }
      boolean integer = number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE;
      BigDecimal kept =
          doubleBacked && !integer
              ? new BigDecimal(NumberOutput.toString(number.doubleValue(), true))
              : number;
      return kept.toPlainString().getBytes(US_ASCII);
    } catch (NumberFormatException | ArithmeticException notANumber) {
      return new byte[0];
    }
  }

  /**
   * Hashes digits with an optional sign and point. For any other cell, returns false and hashes
   * nothing.
   */
  private static boolean putPlain(byte[] data, int from, int to, HashSink hash) {
    boolean negative = from < to && data[from] == '-';
    int first = negative ? from + 1 : from;
    int point = Digits.skip(data, first, to);
    if (point == first
        || (point < to && (data[point] != '.' || Digits.skip(data, point + 1, to) < to))) {
      return false;
    }
    int end = to;
    while (end > point && (data[end - 1] == '0' || end - 1 == point)) {
      end--;
    }
    while (first < point && data[first] == '0') {
      first++;
    }
    CanonicalForm.raw(data, first, end, hash);
    hash.putInt(negative && first < end ? NEGATIVE : POSITIVE);
    return true;
  }
}
