package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Writes rows as JSON objects without losing a digit. Bytes become Base64. A number that JSON
 * cannot express, such as NaN, becomes a string.
 */
public final class JsonRows {
  public static final JsonFactory FACTORY = new JsonFactory();

  private static final int DATE_LENGTH = 10;
  private static final int SECONDS_LENGTH = 19;
  private static final int MILLISECONDS_LENGTH = 23;

  private final SerializedString[] names;
  private final CellWriter[] writers;

  private interface CellWriter {
    void write(JsonGenerator json, byte[] data, int start, int length) throws IOException;
  }

  /** With {@code allInUtc}, a timestamp that has no zone is written as one in UTC. */
  public JsonRows(List<Column> columns, boolean allInUtc) {
    names =
        columns.stream()
            .map(column -> new SerializedString(column.name()))
            .toArray(SerializedString[]::new);
    writers =
        columns.stream().map(column -> writer(column.type(), allInUtc)).toArray(CellWriter[]::new);
  }

  /** The type that a column's values are converted to before they are written as JSON. */
  public static ValueType typeFor(ValueType source) {
    return switch (source.kind()) {
      case INTEGER -> ValueType.precise(Kind.INTEGER, Math.max(Long.SIZE, source.signedBits()));
      case DECIMAL -> ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY);
      case FLOAT ->
          ValueType.precise(Kind.FLOAT, source.precision()).with(Trait.NAN, Trait.INFINITY);
      case TEXT, OTHER, BITS -> ValueType.of(Kind.TEXT).with(Trait.NUL);
      case DATE, TIMESTAMP, INSTANT ->
          ValueType.precise(source.kind(), 9).with(Trait.FAR_DATES, Trait.ZERO_DATES);
      case TIME -> ValueType.precise(Kind.TIME, 9).with(Trait.DURATION);
      case BOOLEAN, BINARY, UUID, JSON -> ValueType.of(source.kind());
    };
  }

  /** Writes the columns at these positions as one object. The generator must write to bytes. */
  public void write(JsonGenerator json, RowBatch batch, int row, int[] columns) throws IOException {
    json.writeStartObject();
    for (int column : columns) {
      json.writeFieldName(names[column]);
      writeCell(json, batch, row, column);
    }
    json.writeEndObject();
  }

  /** Writes one value without its name. */
  public void writeCell(JsonGenerator json, RowBatch batch, int row, int column)
      throws IOException {
    if (batch.isNull(row, column)) {
      json.writeNull();
    } else {
      writers[column].write(
          json, batch.data(), batch.start(row, column), batch.length(row, column));
    }
  }

  private static CellWriter writer(ValueType type, boolean allInUtc) {
    return switch (type.kind()) {
      case BOOLEAN -> (json, data, start, length) -> json.writeBoolean(data[start] == '1');
      case FLOAT -> type.precision() == 32 ? JsonRows::single : JsonRows::number;
      case INTEGER, DECIMAL -> JsonRows::number;
      case BINARY -> JsonGenerator::writeBinary;
      case JSON ->
          (json, data, start, length) -> json.writeRawValue(new String(data, start, length, UTF_8));
      case TIMESTAMP, INSTANT ->
          (json, data, start, length) ->
              iso(json, data, start, length, allInUtc || type.kind() == Kind.INSTANT);
      case TEXT, BITS, DATE, TIME, UUID, OTHER -> JsonGenerator::writeUTF8String;
    };
  }

  private static void single(JsonGenerator json, byte[] data, int start, int length)
      throws IOException {
    byte[] shortest =
        NumberOutput.toString(
                (float) Double.parseDouble(new String(data, start, length, US_ASCII)), true)
            .getBytes(US_ASCII);
    number(json, shortest, 0, shortest.length);
  }

  private static void number(JsonGenerator json, byte[] data, int start, int length)
      throws IOException {
    if (data[start + length - 1] > '9') {
      json.writeUTF8String(data, start, length);
    } else {
      json.writeNumber(new String(data, start, length, US_ASCII));
    }
  }

  /**
   * Formats as ISO 8601, with at least milliseconds. Dates outside the years 1 to 9999 are
   * unchanged.
   */
  private static void iso(JsonGenerator json, byte[] data, int start, int length, boolean inUtc)
      throws IOException {
    if (length < SECONDS_LENGTH
        || data[start + DATE_LENGTH] != ' '
        || data[start + length - 1] == 'C') {
      json.writeUTF8String(data, start, length);
      return;
    }
    int end = Math.max(length, MILLISECONDS_LENGTH);
    byte[] text = new byte[end + 1];
    System.arraycopy(data, start, text, 0, length);
    Arrays.fill(text, length, end, (byte) '0');
    text[DATE_LENGTH] = 'T';
    text[SECONDS_LENGTH] = '.';
    while (end > MILLISECONDS_LENGTH && text[end - 1] == '0') {
      end--;
    }
    if (inUtc) {
      text[end++] = 'Z';
    }
    json.writeRawUTF8String(text, 0, end);
  }
}
