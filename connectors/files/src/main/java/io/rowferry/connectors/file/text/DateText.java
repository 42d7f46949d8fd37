package io.rowferry.connectors.file.text;

import static java.util.Objects.requireNonNullElse;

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

/** Dates and times as people write them. A year always has four digits. */
final class DateText {
  static final int DATE_LENGTH = 10;
  static final int SECONDS_LENGTH = 19;
  static final String TWO_MEANINGS =
      "may have its day or its month first; give the parameter "
          + TextSettings.DATE_ORDER
          + "=DMY or MDY";

  private static final int MOST_FRACTION = 9;
  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>[0-5]\\d)(?::(?<second>[0-5]\\d)(?:[.,](?<fraction>\\d+))?)?"
          + "(?:[ \u202f]?(?<half>[AP])M)?";
  private static final String TIME =
      "(?:(?:T|,? +)" + CLOCK + " ?(?<zone>Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?)?";
  private static final Pattern ALONE = pattern(CLOCK);
  private static final Pattern UNORDERED =
      pattern("(?<d>\\d\\d?)([-/.])(?<m>\\d\\d?)\\2(?<y>\\d{4})" + TIME);
  private static final List<Pattern> FORMS =
      List.of(
          UNORDERED,
          pattern("(?<y>\\d{4})([-/]|\\.(?=\\d\\d\\.\\d\\d))(?<m>\\d\\d?)\\2(?<d>\\d\\d?)" + TIME),
          pattern("(?<d>\\d\\d?)(?:-|\\.? )(?<m>[a-z]{3,9})(?:-|[.,]? )(?<y>\\d{4})" + TIME),
          pattern("(?<m>[a-z]{3,9})\\.? (?<d>\\d\\d?),? (?<y>\\d{4})" + TIME));

  /** What only some databases hold, as they print it. */
  private static final Pattern ODD =
      Pattern.compile(
          "(-?infinity|\\d{4,7}-\\d\\d-\\d\\d(?:[ T]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)?)"
              + "(?:Z|\\+00(?::00)?)?( BC)?");

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private DateText() {}

  /**
   * A date, perhaps with a time.
   *
   * @param fraction the digits of a second, less the zeros that end them
   */
  record Moment(LocalDateTime clock, boolean timed, String fraction, @Nullable ZoneOffset zone) {}

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }

  /** Whether it is a date of the calendar in ISO's spelling, with or without a time and no zone. */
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
                && to <= point + 1 + MOST_FRACTION
                && NumberText.skipDigits(data, point + 1, to) == to));
  }

  /** Where a time ends, less any zone that is UTC. */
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

  /** Whether the order of day and month is left to the reader. */
  static boolean isUnordered(String text) {
    return UNORDERED.matcher(text).matches();
  }

  static Optional<Moment> parse(String text, ValueFormat style) {
    for (Pattern form : FORMS) {
      Matcher parts = form.matcher(text);
      if (parts.matches()) {
        return moment(parts, form.equals(UNORDERED) && style == ValueFormat.MONTH_FIRST);
      }
    }
    return Optional.empty();
  }

  /** As a batch spells it. */
  static String read(String text, ValueType type, ValueFormat style) {
    Optional<Moment> parsed = parse(text, style);
    if (style == ValueFormat.USUAL && isUnordered(text)) {
      Optional<Moment> other = parse(text, ValueFormat.MONTH_FIRST);
      if (parsed.isPresent() && other.isPresent() && !parsed.equals(other)) {
        throw new InvalidFieldException(TWO_MEANINGS);
      }
      parsed = parsed.or(() -> other);
    }
    if (parsed.isEmpty()) {
      return odd(text, type, style);
    }
    Moment moment = parsed.get();
    int offset = moment.zone() == null ? 0 : moment.zone().getTotalSeconds();
    if (offset != 0 && type.kind() != Kind.INSTANT) {
      throw new InvalidFieldException("has a time zone, which the column does not keep");
    }
    if (moment.fraction().length() > MOST_FRACTION) {
      throw new InvalidFieldException("would be rounded to nanoseconds");
    }
    LocalDateTime clock = moment.clock().minusSeconds(offset);
    if (clock.getYear() < 1 || clock.getYear() > 9999) {
      throw new InvalidFieldException("is outside the years 1 to 9999");
    }
    String spelt =
        clock.format(SECONDS) + (moment.fraction().isEmpty() ? "" : "." + moment.fraction());
    if (type.kind() == Kind.DATE && !spelt.endsWith(" 00:00:00")) {
      throw new InvalidFieldException("has a time of day, which the column does not keep");
    }
    return type.kind() == Kind.DATE ? spelt.substring(0, DATE_LENGTH) : spelt;
  }

  /** A time of day or a duration, as a batch spells it. */
  static String readTime(String text) {
    if (text.matches("-?\\d{2,3}:[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?")) {
      return text;
    }
    Matcher parts = ALONE.matcher(text);
    if (!parts.matches() || hour(parts) < 0 || fraction(parts).length() > MOST_FRACTION) {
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

  private static String odd(String text, ValueType type, ValueFormat style) {
    Matcher parts = ODD.matcher(text);
    if (!parts.matches()) {
      throw new InvalidFieldException(
          isUnordered(text)
              ? "is a date that no calendar has" + style.words()
              : "is not a date with a year of four digits, such as 2024-05-06 or 2024-05-06 07:08:09");
    }
    String spelt = parts.group(1).replace('T', ' ') + requireNonNullElse(parts.group(2), "");
    boolean far = !spelt.matches("\\d{4}-[-\\d :.]+");
    if (!type.has(far ? Trait.FAR_DATES : Trait.ZERO_DATES)) {
      throw new InvalidFieldException(
          far ? "is outside the years 1 to 9999" : "is a date that no calendar has");
    }
    if (!spelt.endsWith("infinity") && spelt.contains(":") == (type.kind() == Kind.DATE)) {
      throw new InvalidFieldException(
          type.kind() == Kind.DATE ? "has a time of day" : "has no time of day");
    }
    return spelt;
  }

  private static Optional<Moment> moment(Matcher parts, boolean swapped) {
    try {
      int year = number(parts, "y");
      int month = month(parts.group("m"));
      int day = number(parts, "d");
      String zone = parts.group("zone");
      return year == 0
          ? Optional.empty()
          : Optional.of(
              new Moment(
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
    } catch (DateTimeException noSuchMoment) {
      return Optional.empty();
    }
  }

  /** 0 for a word that is no English month's name, nor its beginning. */
  private static int month(String written) {
    return written.charAt(0) <= '9'
        ? Integer.parseInt(written)
        : Stream.of(Month.values())
            .filter(month -> month.name().startsWith(written.toUpperCase(Locale.ROOT)))
            .mapToInt(Month::getValue)
            .findFirst()
            .orElse(0);
  }

  /** Negative for one that a clock of twelve hours lacks. */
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

  /** Two digits as a number, or -1. */
  private static int pair(byte[] data, int at) {
    int tens = data[at] - '0';
    int ones = data[at + 1] - '0';
    return tens < 0 || tens > 9 || ones < 0 || ones > 9 ? -1 : 10 * tens + ones;
  }
}
