package io.rowferry.cli.copy;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Formats counts, sizes and durations for people. */
public final class NumberFormats {
  private NumberFormats() {}

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    List<String> units = List.of("kB", "MB", "GB", "TB");
    double amount = bytes / 1000.0;
    int unit = 0;
    for (; amount >= 1000 && unit < units.size() - 1; unit++) {
      amount /= 1000;
    }
    return String.format(Locale.ROOT, "%.1f %s", amount, units.get(unit));
  }

  public static String time(Duration time) {
    if (time.toHours() > 0) {
      return time.toHours() + " h " + time.toMinutesPart() + " min";
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + " min " + time.toSecondsPart() + " s";
    }
    return time.toSeconds() >= 10
        ? time.toSeconds() + " s"
        : String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }
}
