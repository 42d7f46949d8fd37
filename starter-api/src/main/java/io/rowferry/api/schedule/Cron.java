package io.rowferry.api.schedule;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.job.InvalidJobException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses five fields as Unix cron does, and six or seven as Quartz does. The text is never passed
 * to Temporal, which would interpret it in a third way.
 */
final class Cron {
  private static final Map<String, String> MACROS =
      Map.of(
          "@hourly",
          "0 * * * *",
          "@daily",
          "0 0 * * *",
          "@midnight",
          "0 0 * * *",
          "@weekly",
          "0 0 * * 0",
          "@monthly",
          "0 0 1 * *",
          "@yearly",
          "0 0 1 1 *",
          "@annually",
          "0 0 1 1 *");

  private static final Pattern EVERY =
      Pattern.compile("@every\\s+(?:(\\d{1,4})d)?(?:(\\d{1,5})h)?(?:(\\d{1,6})m)?(?:(\\d{1,7})s)?");

  private static final int MAX_LENGTH = 1000;

  private Cron() {}

  static Recurrence parse(String expression) {
    String text = expression.strip().toLowerCase(Locale.ROOT);
    if (text.length() > MAX_LENGTH) {
      throw refusal("is longer than " + MAX_LENGTH + " characters");
    }
    if (text.matches("(?s)(cron_)?tz=.*")) {
      throw refusal("must not name a zone; put that in timeZone");
    }
    if (text.startsWith("@") && !MACROS.containsKey(text)) {
      return every(text);
    }
    List<String> fields = List.of(MACROS.getOrDefault(text, text).split("\\s+", -1));
    return switch (fields.size()) {
      case 5 -> unix(fields);
      case 6, 7 -> quartz(fields);
      default ->
          throw refusal(
              "must have five fields (Unix: minute, hour, day, month, weekday), or six or seven (Quartz: second first, year last)");
    };
  }

  static InvalidJobException refusal(String problem) {
    return new InvalidJobException("schedule.cron", problem);
  }

  private static Recurrence every(String text) {
    Matcher parts = EVERY.matcher(text);
    Duration period = Duration.ZERO;
    if (parts.matches()) {
      List<ChronoUnit> units =
          List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS);
      for (int unit = 0; unit < units.size(); unit++) {
        period =
            period.plus(
                Long.parseLong(requireNonNullElse(parts.group(unit + 1), "0")), units.get(unit));
      }
    }
    if (period.isZero()) {
      throw refusal(
          "must be @hourly, @daily, @weekly, @monthly, @yearly, or an interval such as @every 1h30m");
    }
    return new Recurrence.Every(period);
  }

  private static Recurrence unix(List<String> fields) {
    String day = fields.get(2);
    String weekday = fields.get(4);
    BiFunction<String, String, Recurrence.Days> days =
        (ofMonth, ofWeek) ->
            new Recurrence.Days(
                CronField.DAY.parse(ofMonth),
                CronField.MONTH.parse(fields.get(3)),
                CronField.UNIX_WEEKDAY.parse(ofWeek),
                CronField.YEAR.parse("*"));
    // If neither day field starts with *, Unix fires when either matches. Temporal would need both.
    boolean either = !day.matches("[*?].*") && !weekday.matches("[*?].*");
    return new Recurrence.Calendar(
        CronField.SECOND.parse("0"),
        CronField.MINUTE.parse(fields.get(0)),
        CronField.HOUR.parse(fields.get(1)),
        either
            ? List.of(days.apply(day, "*"), days.apply("*", weekday))
            : List.of(days.apply(day, weekday)));
  }

  private static Recurrence quartz(List<String> fields) {
    String day = fields.get(3);
    String weekday = fields.get(5);
    if (!day.equals("?")
        && !weekday.matches("[*?]")
        && (!day.equals("*") || weekday.matches(".*\\d.*"))) {
      throw refusal(
          "has six or seven fields, so it is read as a Quartz expression. There, Sunday is 1, and the day of the month or of the week must be ?. Write ? in one of them, or use Unix's five fields");
    }
    return new Recurrence.Calendar(
        CronField.SECOND.parse(fields.get(0)),
        CronField.MINUTE.parse(fields.get(1)),
        CronField.HOUR.parse(fields.get(2)),
        List.of(
            new Recurrence.Days(
                CronField.DAY.parse(day),
                CronField.MONTH.parse(fields.get(4)),
                CronField.QUARTZ_WEEKDAY.parse(weekday),
                CronField.YEAR.parse(fields.size() == 7 ? fields.get(6) : "*"))));
  }
}
