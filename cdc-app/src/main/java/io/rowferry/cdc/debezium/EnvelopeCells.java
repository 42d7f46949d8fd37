package io.rowferry.cdc.debezium;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.data.VariableScaleDecimal;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.sql.log.EnvelopeColumns;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Converts an envelope's values, in Debezium's default encodings, to the cells of a row. */
final class EnvelopeCells {
  private static final byte[] UNAVAILABLE = "__debezium_unavailable_value".getBytes(US_ASCII);

  private static final DateTimeFormatter CLOCK = DateTimeFormatter.ISO_LOCAL_TIME;

  private EnvelopeCells() {}

  static byte @Nullable [][] of(@Nullable Struct row) {
    return row == null
        ? null
        : row.schema().fields().stream()
            .map(field -> cell(field.schema(), row.getWithoutDefault(field.name())))
            .toArray(byte[][]::new);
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
    return EnvelopeColumns.timestamp(LocalDate.EPOCH.atStartOfDay().plus(amount, unit));
  }
}
