package io.rowferry.connectors.mysql.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.math.LongMath;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** MySQL's packed dates and times, in the text that the server gives for them. */
final class BinlogDateTimes {
  private BinlogDateTimes() {}

  static byte[] date(int packed) {
    return bytes(day(packed >> 9, packed >> 5 & 15, packed & 31));
  }

  /** Five bytes, whose highest bit is always set. */
  static byte[] dateTime(long packed, long micros, int digits) {
    return bytes(dateTimeText(packed & 0x7f_ffff_ffffL, micros, digits));
  }

  static StringBuilder dateTimeText(long packed, long micros, int digits) {
    long months = packed >> 22;
    return clock(
        day(months / 13, months % 13, packed >> 17 & 31).append(' '),
        packed & 0x1ffff,
        micros,
        digits);
  }

  static byte[] timestamp(long seconds, long micros, int digits) {
    if (seconds == 0 && micros == 0) {
      return bytes(dateTimeText(0, 0, digits));
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    return bytes(
        clock(
            day(time.getYear(), time.getMonthValue(), time.getDayOfMonth()).append(' '),
            time.getHour() << 12 | time.getMinute() << 6 | time.getSecond(),
            micros,
            digits));
  }

  /** Three bytes and the fraction's, as one number that is offset by half its range. */
  static byte[] time(long stored, int digits) {
    int fractionBytes = (digits + 1) / 2;
    long signed = stored - (1L << (23 + 8 * fractionBytes));
    long size = Math.abs(signed);
    long micros = (size & ((1L << (8 * fractionBytes)) - 1)) * LongMath.pow(100, 3 - fractionBytes);
    return bytes(
        clock(
            new StringBuilder(signed < 0 ? "-" : ""), size >> (8 * fractionBytes), micros, digits));
  }

  static StringBuilder clock(StringBuilder text, long packed, long micros, int digits) {
    pad(text, packed >> 12, 2).append(':');
    pad(text, packed >> 6 & 63, 2).append(':');
    pad(text, packed & 63, 2);
    return digits == 0
        ? text
        : pad(text.append('.'), micros / LongMath.pow(10, 6 - digits), digits);
  }

  private static StringBuilder day(long year, long month, long day) {
    StringBuilder text = pad(new StringBuilder(26), year, 4).append('-');
    return pad(pad(text, month, 2).append('-'), day, 2);
  }

  private static StringBuilder pad(StringBuilder text, long number, int width) {
    String digits = Long.toString(number);
    return text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
  }

  private static byte[] bytes(StringBuilder text) {
    return text.toString().getBytes(US_ASCII);
  }
}
