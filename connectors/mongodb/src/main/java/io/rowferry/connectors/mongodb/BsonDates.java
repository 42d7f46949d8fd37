package io.rowferry.connectors.mongodb;

import java.time.LocalDate;

/** Converts dates between the text format of a row batch, BSON's milliseconds and ISO 8601. */
final class BsonDates {
  static final long DAY_MILLIS = 86_400_000;

  private static final int DATE_LENGTH = 10;
  private static final int SECONDS_LENGTH = 19;
  private static final String ERA = " BC";

  private BsonDates() {}

  static String format(long millis, boolean withTime) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(millis, DAY_MILLIS));
    int year = date.getYear();
    StringBuilder text = new StringBuilder(32);
    pad(text, year > 0 ? year : 1 - year, 4);
    pad(text.append('-'), date.getMonthValue(), 2);
    pad(text.append('-'), date.getDayOfMonth(), 2);
    if (withTime) {
      int time = (int) Math.floorMod(millis, DAY_MILLIS);
      pad(text.append(' '), time / 3_600_000, 2);
      pad(text.append(':'), time / 60_000 % 60, 2);
      pad(text.append(':'), time / 1000 % 60, 2);
      if (time % 1000 != 0) {
        pad(text.append('.'), time % 1000, 3);
      }
    }
    return (year > 0 ? text : text.append(ERA)).toString();
  }

  /** Parses a finite date or timestamp. Digits beyond the millisecond are dropped. */
  static long millis(String text) {
    boolean beforeChrist = text.endsWith(ERA);
    int end = text.length() - (beforeChrist ? ERA.length() : 0);
    int dash = text.indexOf('-');
    int year = number(text, 0, dash);
    long millis =
        LocalDate.of(
                    beforeChrist ? 1 - year : year,
                    number(text, dash + 1, 2),
                    number(text, dash + 4, 2))
                .toEpochDay()
            * DAY_MILLIS;
    int time = dash + 7;
    if (time < end) {
      millis +=
          ((number(text, time, 2) * 60L + number(text, time + 3, 2)) * 60
                  + number(text, time + 6, 2))
              * 1000;
    }
    for (int at = time + 9, placeValue = 100; at < end && placeValue > 0; at++, placeValue /= 10) {
      millis += (long) (text.charAt(at) - '0') * placeValue;
    }
    return millis;
  }

  /**
   * Writes at least six fractional digits, so that the texts sort in time order. An infinite date,
   * or one outside the years 1 to 9999, is returned unchanged.
   */
  static String toIso(String timestamp, boolean inUtc) {
    if (!isFourDigitYearTimestamp(timestamp, ' ')) {
      return timestamp;
    }
    StringBuilder iso =
        new StringBuilder(timestamp).append(timestamp.length() == SECONDS_LENGTH ? "." : "");
    iso.setCharAt(DATE_LENGTH, 'T');
    iso.append("0".repeat(Math.max(0, SECONDS_LENGTH + 7 - iso.length())));
    return iso.append(inUtc ? "Z" : "").toString();
  }

  static String fromIso(String text) {
    return isFourDigitYearTimestamp(text, 'T')
        ? text.substring(0, text.length() - (text.endsWith("Z") ? 1 : 0)).replace('T', ' ')
        : text;
  }

  private static boolean isFourDigitYearTimestamp(String text, char separator) {
    return text.length() >= SECONDS_LENGTH
        && text.charAt(DATE_LENGTH) == separator
        && !text.endsWith(ERA);
  }

  private static int number(String text, int from, int digits) {
    return Integer.parseInt(text, from, from + digits, 10);
  }

  private static void pad(StringBuilder text, int number, int digits) {
    for (int limit = 10, left = digits; left > 1; left--, limit *= 10) {
      if (number < limit) {
        text.append('0');
      }
    }
    text.append(number);
  }
}
