package io.rowferry.connectors.batch;

import io.rowferry.connectors.table.Column;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Adds offsets to instants. A batch holds them in UTC with no offset, but exported text needs one.
 */
public final class Instants {
  public static final String OFFSET = "+00:00";

  private static final Pattern MOMENT = Pattern.compile("^[\\d-]+ [\\d:.]+(?=( BC)?$)");

  private static final DateTimeFormatter WITH_OWN_OFFSET =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 10, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd ")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendOffset("+HH:MM:ss", OFFSET)
          .toFormatter(Locale.ROOT);

  private Instants() {}

  /**
   * Formats a cell for a column that {@link Column#keepsOffset}: {@code 2024-05-06 07:08:09+05:30}.
   */
  public static String withOwnOffset(OffsetDateTime moment) {
    return WITH_OWN_OFFSET.format(moment) + (moment.getYear() < 1 ? " BC" : "");
  }

  /** Appends the UTC offset to a timestamp. Other text, such as {@code infinity}, is unchanged. */
  public static String withOffset(String cell) {
    return MOMENT.matcher(cell).replaceFirst("$0" + OFFSET);
  }
}
