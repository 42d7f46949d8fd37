package io.rowferry.cdc.envelope;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.data.VariableScaleDecimal;
import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.stream.StreamSpec;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** From an envelope's values, in Debezium's default encodings, to a batch's cells. */
final class EnvelopeCells {
  private static final byte[] UNAVAILABLE = "__debezium_unavailable_value".getBytes(US_ASCII);

  private static final DateTimeFormatter CLOCK = DateTimeFormatter.ISO_LOCAL_TIME;

  private EnvelopeCells() {}

  /** These settings change the encodings. */
  static void checkSettings(StreamSpec stream, CheckFindings findings) {
    stream.debezium().keySet().stream()
        .filter(
            name ->
                stream.replica() != null
                    && name.matches(".*(handling|precision)\\.mode|unavailable.*"))
        .forEach(
            name ->
                findings.problem(
                    "This source's replica is written from Debezium's envelopes, so "
                        + name
                        + " must keep its default.",
                    "Remove debezium." + name + "."));
  }

  /** Refuses the columns, by a pattern of their types, whose envelopes lose something. */
  static void checkColumns(StreamSpec stream, Table table, String lossy, CheckFindings findings) {
    table.columns().stream()
        .filter(column -> stream.replica() != null && column.nativeType().matches(lossy))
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

  static byte @Nullable [][] of(@Nullable Struct row) {
    return row == null
        ? null
        : row.schema().fields().stream()
            .map(field -> cell(field.schema(), row.getWithoutDefault(field.name())))
            .toArray(byte[][]::new);
  }

  /**
   * A moment with a zone is still as Debezium spells it, since only its column says what is to
   * become of it.
   */
  static UnaryOperator<byte[]> spelling(Column column, Function<ZonedDateTime, String> verbatim) {
    UnaryOperator<String> spelling =
        switch (column.type().kind()) {
          case INSTANT ->
              text ->
                  column.verbatim()
                      ? verbatim.apply(ZonedDateTime.parse(text))
                      : moment(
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
    return spelling == null
        ? UnaryOperator.identity()
        : cell -> spelling.apply(new String(cell, UTF_8)).getBytes(UTF_8);
  }

  static String moment(LocalDateTime time) {
    return time.toLocalDate() + " " + CLOCK.format(time);
  }

  private static byte @Nullable [] cell(Schema schema, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    byte[] cell =
        value instanceof ByteBuffer buffer
            ? Utils.toArray(buffer)
            : value instanceof byte[] bytes ? bytes : text(schema, value).getBytes(UTF_8);
    return Arrays.equals(cell, UNAVAILABLE) ? LogEntry.Row.UNCHANGED : cell;
  }

  private static String text(Schema schema, Object value) {
    return switch (String.valueOf(schema.name()).replace("io.debezium.", "")) {
      case "time.Date" -> LocalDate.ofEpochDay((Integer) value).toString();
      case "time.Time" -> CLOCK.format(LocalTime.MIDNIGHT.plus((Integer) value, ChronoUnit.MILLIS));
      case "time.MicroTime" ->
          CLOCK.format(LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MICROS));
      case "time.NanoTime" -> CLOCK.format(LocalTime.ofNanoOfDay((Long) value));
      case "time.Timestamp" -> since1970((Long) value, ChronoUnit.MILLIS);
      case "time.MicroTimestamp" -> since1970((Long) value, ChronoUnit.MICROS);
      case "time.NanoTimestamp" -> since1970((Long) value, ChronoUnit.NANOS);
      case "data.VariableScaleDecimal" ->
          VariableScaleDecimal.toLogical((Struct) value)
              .getDecimalValue()
              .orElseThrow()
              .toPlainString();
      default ->
          value instanceof BigDecimal number
              ? number.toPlainString()
              : value instanceof Boolean truth ? (truth ? "1" : "0") : value.toString();
    };
  }

  private static String since1970(long amount, ChronoUnit unit) {
    return moment(LocalDate.EPOCH.atStartOfDay().plus(amount, unit));
  }
}
