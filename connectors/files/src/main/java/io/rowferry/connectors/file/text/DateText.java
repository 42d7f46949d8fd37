package io.rowferry.connectors.file.text;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.batch.Digits;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses dates and times in common written forms. The year must have four digits. */
final class DateText {
  static final int DATE_LENGTH = 10;
  static final int SECONDS_LENGTH = 19;
  static final String AMBIGUOUS =
      "may have its day or its month first; give the parameter "
          + TextSettings.DATE_ORDER
          + "=DMY or MDY";

  private static final int MAX_FRACTION_DIGITS = 9;
  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>[0-5]\\d)(?::(?<second>[0-5]\\d)(?:[.,](?<fraction>\\d+))?)?"
          + "(?:[ \u202f]?(?<half>[AP])M)?";
  private static final String TIME =
      "(?:(?:T|,? +)" + CLOCK + " ?(?<zone>Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?)?";
  private static final Pattern TIME_ONLY = pattern(CLOCK);
  private static final Pattern UNORDERED =
      pattern("(?<d>\\d\\d?)([-/.])(?<m>\\d\\d?)\\2(?<y>\\d{4})" + TIME);
  private static final List<Pattern> FORMS =
      List.of(
          UNORDERED,
          pattern("(?<y>\\d{4})([-/]|\\.(?=\\d\\d\\.\\d\\d))(?<m>\\d\\d?)\\2(?<d>\\d\\d?)" + TIME),
          pattern("(?<d>\\d\\d?)(?:-|\\.? )(?<m>[a-z]{3,9})(?:-|[.,]? )(?<y>\\d{4})" + TIME),
          pattern("(?<m>[a-z]{3,9})\\.? (?<d>\\d\\d?),? (?<y>\\d{4})" + TIME));

  /** Matches values that only some databases hold, such as infinity, BC dates and zero dates. */
  private static final Pattern SPECIAL =
      Pattern.compile(
          "(-?infinity|\\d{4,7}-\\d\\d-\\d\\d(?:[ T]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)?)"
              + "(?:Z|\\+00(?::00)?)?( BC)?");

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private DateText() {}

  /**
   * A date with an optional time.
   *
   * @param fraction the fractional digits of the second, without trailing zeros
   */
  record ParsedDate(
      LocalDateTime clock, boolean timed, String fraction, @Nullable ZoneOffset zone) {}

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }

  /** Whether the bytes are a valid ISO 8601 date, with an optional time and no zone. */
  static boolean isIso(byte[] data, int from, int to) {
    int length = to - from;
    if (length < DATE_LENGTH || data[from + 4] != '-' || data[from + 7] != '-') {
      return false;
    }
    int century = pair(data, from);
    int year = pair(data, from + 2);
    int month = pair(data, from + 5);
    int day = pair(data, from + 8);
    if ((century | year) <= 0
        || month < 1
        || month > 12
        || day < 1
        || (day > 28 && day > Month.of(month).length(Year.isLeap(100L * century + year)))) {
      return false;
    }
    return length == DATE_LENGTH
        || ((data[from + DATE_LENGTH] == ' ' || data[from + DATE_LENGTH] == 'T')
            && isIsoTime(data, from + DATE_LENGTH + 1, to));
  }

  static boolean isIsoTime(byte[] data, int from, int to) {
    int point = from + 8;
    return to >= point
        && data[from + 2] == ':'
        && data[from + 5] == ':'
        && Integer.compareUnsigned(pair(data, from), 24) < 0
        && Integer.compareUnsigned(pair(data, from + 3), 60) < 0
        && Integer.compareUnsigned(pair(data, from + 6), 60) < 0
        && (to == point
            || (data[point] == '.'
                && to > point + 1
                && to <= point + 1 + MAX_FRACTION_DIGITS
                && Digits.skip(data, point + 1, to) == to));
  }

  /** Returns the end of the timestamp without its UTC suffix, if it has one. */
  static int beforeUtc(byte[] data, int from, int to) {
    if (to - from <= SECONDS_LENGTH) {
      return to;
    }
    if (data[to - 1] == 'Z') {
      return to - 1;
    }
    int hours = data[to - 3] == ':' && pair(data, to - 2) == 0 ? to - 5 : to - 2;
    return data[hours - 1] == '+' && pair(data, hours) == 0 ? hours - 1 : to;
  }

  /** Whether the text has a form in which either the day or the month may come first. */
  static boolean isUnordered(String text) {
    return UNORDERED.matcher(text).matches();
  }

  static Optional<ParsedDate> parse(String text, ValueFormat valueFormat) {
    for (Pattern form : FORMS) {
      Matcher parts = form.matcher(text);
      if (parts.matches()) {
        return toParsedDate(
            parts, form.equals(UNORDERED) && valueFormat == ValueFormat.MONTH_FIRST);
      }
    }
    return Optional.empty();
  }

  /** Converts the text to a row batch's format. */
  static String read(String text, ValueType type, ValueFormat valueFormat) {
    Optional<ParsedDate> parsed = parse(text, valueFormat);
    if (valueFormat == ValueFormat.UNSPECIFIED && isUnordered(text)) {
      Optional<ParsedDate> other = parse(text, ValueFormat.MONTH_FIRST);
      if (parsed.isPresent() && other.isPresent() && !parsed.equals(other)) {
        throw new InvalidFieldException(AMBIGUOUS);
      }
      parsed = parsed.or(() -> other);
    }
    if (parsed.isEmpty()) {
      return readSpecial(text, type, valueFormat);
    }
    ParsedDate date = parsed.get();
    int offset = date.zone() == null ? 0 : date.zone().getTotalSeconds();
    if (offset != 0 && type.kind() != Kind.INSTANT) {
      throw new InvalidFieldException("has a time zone, which the column does not keep");
    }
    if (date.fraction().length() > MAX_FRACTION_DIGITS) {
      throw new InvalidFieldException("would be rounded to nanoseconds");
    }
    LocalDateTime clock = date.clock().minusSeconds(offset);
    if (clock.getYear() < 1 || clock.getYear() > 9999) {
      throw new InvalidFieldException("is outside the years 1 to 9999");
    }
    String formatted =
        clock.format(SECONDS) + (date.fraction().isEmpty() ? "" : "." + date.fraction());
    if (type.kind() == Kind.DATE && !formatted.endsWith(" 00:00:00")) {
      throw new InvalidFieldException("has a time of day, which the column does not keep");
    }
    return type.kind() == Kind.DATE ? formatted.substring(0, DATE_LENGTH) : formatted;
  }

  /** Converts a time of day or a duration to a row batch's format. */
  static String readTime(String text) {
    if (text.matches("-?\\d{2,3}:[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?")) {
      return text;
    }
    Matcher parts = TIME_ONLY.matcher(text);
    if (!parts.matches() || hour(parts) < 0 || fraction(parts).length() > MAX_FRACTION_DIGITS) {
      throw new InvalidFieldException("is not a time such as 07:08:09");
    }
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%02d%s",
        hour(parts),
        number(parts, "minute"),
        number(parts, "second"),
        fraction(parts).isEmpty() ? "" : "." + fraction(parts));
  }

  private static String readSpecial(String text, ValueType type, ValueFormat valueFormat) {
    Matcher parts = SPECIAL.matcher(text);
    if (!parts.matches()) {
      throw new InvalidFieldException(
          isUnordered(text)
              ? "is not a valid date" + valueFormat.label()
              : "is not a date with a year of four digits, such as 2024-05-06 or 2024-05-06 07:08:09");
    }
    String formatted = parts.group(1).replace('T', ' ') + requireNonNullElse(parts.group(2), "");
    boolean far = !formatted.matches("\\d{4}-[-\\d :.]+");
    if (!type.has(far ? Trait.FAR_DATES : Trait.ZERO_DATES)) {
      throw new InvalidFieldException(
          far ? "is outside the years 1 to 9999" : "is not a valid date");
    }
    if (!formatted.endsWith("infinity") && formatted.contains(":") == (type.kind() == Kind.DATE)) {
      throw new InvalidFieldException(
          type.kind() == Kind.DATE ? "has a time of day" : "has no time of day");
    }
    return formatted;
  }

  private static Optional<ParsedDate> toParsedDate(Matcher parts, boolean swapped) {
    try {
      int year = number(parts, "y");
      int month = month(parts.group("m"));
      int day = number(parts, "d");
      String zone = parts.group("zone");
      return year == 0
          ? Optional.empty()
          : Optional.of(
              new ParsedDate(
                  LocalDateTime.of(
                      year,
                      swapped ? day : month,
                      swapped ? month : day,
                      hour(parts),
                      number(parts, "minute"),
                      number(parts, "second")),
                  parts.group("hour") != null,
                  fraction(parts),
                  zone == null
                      ? null
                      : zone.charAt(0) > '9' ? ZoneOffset.UTC : ZoneOffset.of(zone)));
    } catch (DateTimeException invalid) {
      return Optional.empty();
    }
  }

  /** Parses a number, an English month name or the start of one. Returns 0 for any other word. */
  private static int month(String written) {
    return written.charAt(0) <= '9'
        ? Integer.parseInt(written)
        : Stream.of(Month.values())
            .filter(month -> month.name().startsWith(written.toUpperCase(Locale.ROOT)))
            .mapToInt(Month::getValue)
            .findFirst()
            .orElse(0);
  }

  /** Returns a negative number if the hour is invalid on a 12-hour clock. */
  private static int hour(Matcher parts) {
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half == null) {
      return hour;
    }
    return hour < 1 || hour > 12 ? -1 : hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
  }

  private static String fraction(Matcher parts) {
    return requireNonNullElse(parts.group("fraction"), "").replaceFirst("0+$", "");
  }

  private static int number(Matcher parts, String group) {
    return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
  }

  /** Parses two digits, or returns -1. */
  private static int pair(byte[] data, int at) {
    int tens = data[at] - '0';
    int ones = data[at + 1] - '0';
    return tens < 0 || tens > 9 || ones < 0 || ones > 9 ? -1 : 10 * tens + ones;
  }
}
