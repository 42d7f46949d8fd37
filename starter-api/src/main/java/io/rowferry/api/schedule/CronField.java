package io.rowferry.api.schedule;

import io.rowferry.workflows.job.InvalidJobException;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One field of a cron expression. */
record CronField(String label, int min, int max, List<String> names) {
  private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");

  static final CronField SECOND = new CronField("second", 0, 59, List.of());
  static final CronField MINUTE = new CronField("minute", 0, 59, List.of());
  static final CronField HOUR = new CronField("hour", 0, 23, List.of());
  static final CronField DAY = new CronField("day of the month", 1, 31, List.of());
  static final CronField MONTH =
      new CronField(
          "month",
          1,
          12,
          List.of(
              "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"));
  static final CronField UNIX_WEEKDAY = new CronField("day of the week", 0, 7, DAYS);
  static final CronField QUARTZ_WEEKDAY = new CronField("day of the week", 1, 7, DAYS);

  /** Temporal supports only these years. */
  static final CronField YEAR = new CronField("year", 2000, 2100, List.of());

  private static final Pattern PART =
      Pattern.compile("(?:(\\*)|(\\w+)(?:-(\\w+))?)?(?:/(\\d{1,4}))?");

  /** The values that a list of values, ranges and steps stands for. Sunday is always 0. */
  SortedSet<Integer> parse(String text) {
    boolean weekday = names.equals(DAYS);
    boolean open = text.equals("?") && (weekday || equals(DAY));
    SortedSet<Integer> values = new TreeSet<>();
    for (String part : (open ? "*" : text).toUpperCase(Locale.ROOT).split(",", -1)) {
      if ((weekday || equals(DAY)) && part.matches(".*#.*|(\\d*|[A-Z]{3})L(W|-\\d+)?|\\d+W")) {
        throw Cron.refusal(
            "has '" + part + "', but Temporal cannot express L, W or #; name the days instead");
      }
      valuesOf(part).forEach(value -> values.add(weekday ? (value - min) % DAYS.size() : value));
    }
    return values;
  }

  private IntStream valuesOf(String part) {
    Matcher parts = PART.matcher(part);
    if (part.isEmpty() || !parts.matches()) {
      throw unreadable(part);
    }
    int cycle = names.isEmpty() ? max - min + 1 : names.size();
    int step = parts.group(4) == null ? 1 : Integer.parseInt(parts.group(4));
    if (step < 1 || step > cycle) {
      throw Cron.refusal(
          "has a step of "
              + step
              + " in its "
              + label
              + ", where it must be from 1 to "
              + cycle
              + "; for a fixed interval write, say, @every 90m");
    }
    if (equals(YEAR) && parts.group(2) == null) {
      // Quartz counts the steps of * from 1970.
      return IntStream.rangeClosed(min, max).filter(year -> (year - 1970) % step == 0);
    }
    int first = parts.group(2) == null ? min : valueOf(parts.group(2));
    boolean single = parts.group(2) != null && parts.group(4) == null;
    int last = parts.group(3) != null ? valueOf(parts.group(3)) : single ? first : max;
    if (last < first && equals(YEAR)) {
      throw unreadable(part);
    }
    int end = last < first ? last + cycle : last;
    return IntStream.iterate(first, value -> value <= end, value -> value + step)
        .map(value -> (value - min) % cycle + min);
  }

  private int valueOf(String word) {
    int value = word.matches("\\d{1,4}") ? Integer.parseInt(word) : names.indexOf(word) + min;
    if (value < min || value > max) {
      throw unreadable(word);
    }
    return value;
  }

  private InvalidJobException unreadable(String part) {
    return Cron.refusal(
        "has '"
            + part
            + "' as its "
            + label
            + ", which must be from "
            + min
            + " to "
            + max
            + (names.isEmpty() ? "" : ", or a name such as " + names.get(1)));
  }
}
