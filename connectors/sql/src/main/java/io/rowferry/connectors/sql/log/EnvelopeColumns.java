package io.rowferry.connectors.sql.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogOptions;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Checks and conversions for a source whose replica is written from Debezium's envelopes. */
public final class EnvelopeColumns {
  private EnvelopeColumns() {}

  /** Refuses the settings that change Debezium's encodings. */
  public static void checkSettings(LogOptions options, CheckFindings findings) {
    options.debezium().keySet().stream()
        .filter(
            name ->
                options.hasReplica() && name.matches(".*(handling|precision)\\.mode|unavailable.*"))
        .forEach(
            name ->
                findings.problem(
                    "This source's replica is written from Debezium's envelopes, so "
                        + name
                        + " must keep its default.",
                    "Remove debezium." + name + "."));
  }

  /** Refuses the columns whose type matches {@code lossy}, because their envelopes lose values. */
  public static void checkColumns(
      LogOptions options, Table table, String lossy, CheckFindings findings) {
    table.columns().stream()
        .filter(column -> options.hasReplica() && column.nativeType().matches(lossy))
        .forEach(
            column ->
                findings.problem(
                    "Debezium does not carry every value of "
                        + table.name()
                        + "."
                        + column.name()
                        + ", which is "
                        + column.nativeType()
                        + ".",
                    "Change its type, or leave the table out with source.exclude."));
  }

  /** Converts a time with a zone, which is still in Debezium's format, as its column requires. */
  public static UnaryOperator<byte[]> converter(
      Column column, Function<ZonedDateTime, String> verbatim) {
    UnaryOperator<String> converter =
        switch (column.type().kind()) {
          case INSTANT ->
              text ->
                  column.verbatim()
                      ? verbatim.apply(ZonedDateTime.parse(text))
                      : timestamp(
                          ZonedDateTime.parse(text)
                              .withZoneSameInstant(ZoneOffset.UTC)
                              .toLocalDateTime());
          case TEXT ->
              column.keepsOffset()
                  ? text -> Instants.withOwnOffset(ZonedDateTime.parse(text).toOffsetDateTime())
                  : null;
          case UUID -> text -> text.toLowerCase(Locale.ROOT);
          default -> null;
        };
    return converter == null
        ? UnaryOperator.identity()
        : cell -> converter.apply(new String(cell, UTF_8)).getBytes(UTF_8);
  }

  public static String timestamp(LocalDateTime time) {
    return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
  }
}
