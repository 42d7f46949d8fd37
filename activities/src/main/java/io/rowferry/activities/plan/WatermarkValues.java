package io.rowferry.activities.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.activities.value.Conversion;
import io.rowferry.activities.value.RefusedValue;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares and shifts watermarks, which are numbers or times in the batch format. */
final class WatermarkValues {
  /** No zone is further ahead of UTC. */
  private static final int HOURS_AHEAD = 14;

  private static final int HOURS_BEHIND = 12;

  private static final ValueType MOMENT = ValueType.precise(Kind.INSTANT, 9);
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private WatermarkValues() {}

  static boolean isValid(String value) {
    return isNumber(value) || moment(value).isPresent();
  }

  static String lower(String one, String other) {
    return isBelow(one, other) ? one : other;
  }

  /**
   * Caps a time without a zone at the current time of the westernmost zone. Its writer's clock may
   * be in any zone, and may be set back when daylight saving ends.
   */
  static String notAheadOfAnyClock(String value, Kind kind) {
    return kind == Kind.INSTANT || isNumber(value)
        ? value
        : lower(value, LocalDateTime.now(ZoneOffset.UTC).minusHours(HOURS_BEHIND).format(SECONDS));
  }

  /** Also true if one is a number and the other a time. */
  static boolean isBelow(String value, String other) {
    if (isNumber(value) || isNumber(other)) {
      return isNumber(value) != isNumber(other)
          || new BigDecimal(value).compareTo(new BigDecimal(other)) < 0;
    }
    return moment(value).orElseThrow().compareTo(moment(other).orElseThrow()) < 0;
  }

  /**
   * The highest usable value. One row dated far ahead must not move the watermark past future
   * changes.
   */
  static @Nullable String ceiling(Kind kind) {
    boolean dated =
        kind == Kind.TEXT || kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.INSTANT;
    return dated
        ? LocalDateTime.now(ZoneOffset.UTC)
            .plusHours(kind == Kind.INSTANT ? 0 : HOURS_AHEAD)
            .plusSeconds(1)
            .format(SECONDS)
        : null;
  }

  static String behind(String value, Kind kind, long lookback) {
    if (isNumber(value)) {
      return new BigDecimal(value).subtract(BigDecimal.valueOf(lookback)).toPlainString();
    }
    LocalDateTime start =
        LocalDateTime.parse(moment(value).orElseThrow().replace(' ', 'T')).minusSeconds(lookback);
    // Text with an offset is compared by its local time, which may be this far behind in a later
    // row.
    if (value.matches(".*:.*[+-][\\d:]+")) {
      start = start.minusHours(HOURS_BEHIND);
    }
    if (start.getYear() < 1) {
      return "0001-01-01";
    }
    // A date stored as text is compared as text, where it sorts before any time of that day.
    return kind == Kind.DATE || !value.contains(":")
        ? start.toLocalDate().toString()
        : start.format(SECONDS);
  }

  static String given(String value, Column column) {
    Kind kind = column.type().kind();
    boolean numeric = kind == Kind.INTEGER || kind == Kind.DECIMAL;
    if (column.type().has(Trait.LOOSE) || (numeric && isNumber(value))) {
      return value;
    }
    return moment(value)
        .filter(moment -> !numeric)
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "The watermark value '"
                        + value
                        + "' is not "
                        + (numeric ? "a number." : "a date such as 2024-05-06 07:08:09.")));
  }

  private static boolean isNumber(String value) {
    return value.matches("-?\\d+(\\.\\d+)?");
  }

  private static Optional<String> moment(String value) {
    try {
      return Optional.of(
          new String(
              Conversion.between(ValueType.of(Kind.TEXT), MOMENT)
                  .orElseThrow()
                  .exact()
                  .apply(value.getBytes(UTF_8)),
              UTF_8));
    } catch (RefusedValue notAMoment) {
      return Optional.empty();
    }
  }
}
