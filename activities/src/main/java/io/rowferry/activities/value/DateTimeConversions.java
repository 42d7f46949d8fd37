package io.rowferry.activities.value;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Conversions to dates, times and timestamps. A timestamp without a zone is taken to be in UTC. */
public final class DateTimeConversions {
  private static final int DATE_LENGTH = 10;
  private static final int SECONDS_LENGTH = 19;
  private static final String CLOCK =
      ":(?<minute>[0-5]\\d)(?::(?<second>[0-5]\\d)(?:\\.(?<fraction>\\d+))?)?";
  private static final Pattern TIME = Pattern.compile("(?<hour>-?\\d{1,3})" + CLOCK);
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(E\\d+)?");
  private static final Pattern NO_OFFSET = Pattern.compile("Z|[+-][0:]+");
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<date>\\d{4,7}-\\d\\d-\\d\\d)(?:[ T](?<hour>[01]\\d|2[0-3])"
              + CLOCK
              + " ?(?<offset>Z|[+-]\\d\\d(?::?\\d\\d)?)?)?(?<era> BC)?");
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private DateTimeConversions() {}

  static Conversion toDate(ValueType from, ValueType to) {
    boolean printed =
        from.kind() != Kind.TEXT
            && !from.has(Trait.LOOSE)
            && (from.kind() == Kind.DATE) == (to.kind() == Kind.DATE);
    int longest = to.kind() == Kind.DATE ? DATE_LENGTH : SECONDS_LENGTH + 1 + to.precision();
    boolean zeros = from.has(Trait.ZERO_DATES);
    // A store that keeps the text must get one format, however the source pads the fraction.
    boolean keepsText = to.has(Trait.LOOSE);
    return Conversion.ofText(
        printed
            ? (data, start, end) ->
                end - start <= longest
                    && data[start + 4] == '-'
                    && data[end - 1] <= '9'
                    && !(keepsText && end - start > SECONDS_LENGTH && data[end - 1] == '0')
                    && !(zeros && mayNotExist(data, start))
            : Conversion.NEVER,
        text -> moment(text, from, to));
  }

  static Conversion toTime(ValueType from, ValueType to) {
    boolean printed = from.kind() == Kind.TIME && !from.has(Trait.LOOSE);
    if (printed
        && !to.has(Trait.LOOSE)
        && from.precision() <= to.precision()
        && (to.has(Trait.DURATION) || !from.has(Trait.DURATION))) {
      return Conversion.NONE;
    }
    return Conversion.ofText(
        Conversion.NEVER,
        text -> {
          Matcher parts = TIME.matcher(text);
          if (!parts.matches()) {
            throw new RefusedValue("is not a time such as 07:08:09");
          }
          String hour = parts.group("hour").replaceFirst("^(-?)(\\d)$", "$10$2");
          String time = hour + minutesAndSeconds(parts) + fraction(parts, to);
          if (!to.has(Trait.DURATION) && !time.matches("([01]\\d|2[0-3]):.*|24:00:00")) {
            throw new RefusedValue("is not a time of day");
          }
          return time;
        });
  }

  /**
   * Strips trailing zeros for a sink that stores the text. Otherwise the fast path would keep them
   * and the slow path would not.
   */
  static Conversion inOneFormat(Conversion conversion, ValueType to) {
    if (!to.has(Trait.LOOSE) || to.kind() == Kind.DATE) {
      return conversion;
    }
    Conversion.Check quick = conversion.unchanged();
    return new Conversion(
        (data, start, end) -> quick.passes(data, start, end) && endOfValue(data, start, end) == end,
        cell ->
            quick.passes(cell, 0, cell.length)
                ? Arrays.copyOf(cell, endOfValue(cell, 0, cell.length))
                : conversion.exact().apply(cell));
  }

  /** Returns where a time ends, not counting the trailing zeros of its fraction. */
  public static int endOfValue(byte[] data, int from, int to) {
    int point = to - 1;
    while (point >= from && data[point] >= '0' && data[point] <= '9') {
      point--;
    }
    if (point < from || data[point] != '.') {
      return to;
    }
    int end = to;
    while (data[end - 1] == '0') {
      end--;
    }
    return end - 1 == point ? point : end;
  }

  /** Whether the date may have the year 0, or has a month or a day that not every year has. */
  private static boolean mayNotExist(byte[] data, int at) {
    int day = (data[at + 8] - '0') * 10 + data[at + 9] - '0';
    int month = (data[at + 5] - '0') * 10 + data[at + 6] - '0';
    return data[at] == '0'
        || month < 1
        || month > 12
        || day == 0
        || day > Month.of(month).minLength();
  }

  private static String moment(String text, ValueType from, ValueType to) {
    Matcher parts = MOMENT.matcher(text);
    boolean infinite = text.equals("infinity") || text.equals("-infinity");
    if (from.kind() != Kind.TEXT && from.has(Trait.LOOSE) && NUMBER.matcher(text).matches()) {
      throw new RefusedValue(
          "is a number and not a date. Give its unit with the source parameter dateNumbers=unix-seconds, unix-millis, unix-micros or julian-days");
    }
    if (!infinite && !parts.matches()) {
      throw new RefusedValue("is not a date such as 2024-05-06 or 2024-05-06 07:08:09");
    }
    boolean far =
        infinite || parts.group("era") != null || parts.group("date").length() > DATE_LENGTH;
    if (far && !to.has(Trait.FAR_DATES)) {
      throw new RefusedValue("is outside the years 1 to 9999");
    }
    if (infinite) {
      return text;
    }
    String date = parts.group("date");
    if (!far && !(from.has(Trait.ZERO_DATES) && to.has(Trait.ZERO_DATES)) && !exists(date)) {
      throw new RefusedValue("is a date that no calendar has");
    }
    String era = requireNonNullElse(parts.group("era"), "");
    String time =
        parts.group("hour") == null ? "00:00:00" : parts.group("hour") + minutesAndSeconds(parts);
    String offset = requireNonNullElse(parts.group("offset"), "Z");
    boolean shifted = !NO_OFFSET.matcher(offset).matches();
    boolean instant =
        to.kind() == Kind.INSTANT || (from.kind() == Kind.INSTANT && to.kind() == Kind.TIMESTAMP);
    if (shifted && from.kind() == Kind.TEXT && from.has(Trait.OFFSET)) {
      throw new RefusedValue(
          "would lose its offset; copy it into a text column, or drop the offset with the utc transform");
    }
    if (shifted && (!instant || far)) {
      throw new RefusedValue("has a time zone, which the sink does not keep");
    }
    if (to.kind() == Kind.DATE) {
      if (!time.equals("00:00:00") || !digits(parts).isEmpty()) {
        throw new RefusedValue("has a time of day, which the sink does not keep");
      }
      return date + era;
    }
    return (shifted ? inUtc(date, time, offset) : date + " " + time) + fraction(parts, to) + era;
  }

  private static String inUtc(String date, String time, String offset) {
    try {
      return LocalDateTime.parse(date + "T" + time)
          .minusSeconds(ZoneOffset.of(offset).getTotalSeconds())
          .format(SECONDS);
    } catch (DateTimeException e) {
      throw new RefusedValue("has an offset that no time zone has");
    }
  }

  private static boolean exists(String date) {
    int year = Integer.parseInt(date, 0, 4, 10);
    int month = Integer.parseInt(date, 5, 7, 10);
    return year > 0
        && month >= 1
        && month <= 12
        && YearMonth.of(year, month).isValidDay(Integer.parseInt(date, 8, 10, 10));
  }

  private static String minutesAndSeconds(Matcher parts) {
    return ":" + parts.group("minute") + ":" + requireNonNullElse(parts.group("second"), "00");
  }

  private static String digits(Matcher parts) {
    return CharMatcher.is('0').trimTrailingFrom(requireNonNullElse(parts.group("fraction"), ""));
  }

  private static String fraction(Matcher parts, ValueType to) {
    String digits = digits(parts);
    if (digits.length() > to.precision()) {
      throw new RefusedValue("would be rounded to " + to.precision() + " digits of a second");
    }
    return digits.isEmpty() ? "" : "." + digits;
  }
}
