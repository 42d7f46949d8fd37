package io.rowferry.connectors.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.duckdb.DuckDBAppender;

/** Gives one column's cells to an appender. None of them is NULL. */
record DuckDbCells(TextWriter text, NumberWriter typed) {
  /** Appends a text cell. */
  interface TextWriter {
    void append(DuckDBAppender appender, byte[] data, int from, int to) throws SQLException;
  }

  /** Appends the value of a {@linkplain TypedCells typed cell}. */
  interface NumberWriter {
    void append(DuckDBAppender appender, long value) throws SQLException;
  }

  private interface Parser {
    long parse(byte[] data, int from, int to);
  }

  private static final TextWriter BYTES =
      (out, data, from, to) -> out.append(Arrays.copyOfRange(data, from, to));

  /** Whether the appender takes the type. Other values are appended as text, and then cast. */
  static boolean isDirect(Column column) {
    return direct(column).isPresent();
  }

  static DuckDbCells of(Column column) {
    return direct(column).orElseGet(() -> forCast(column));
  }

  private static Optional<DuckDbCells> direct(Column column) {
    ValueType type = column.type();
    if (type.kind() == Kind.DECIMAL) {
      return Optional.of(decimal(type));
    }
    return Optional.ofNullable(
        switch (column.nativeType()) {
          case "BOOLEAN" -> fromText(type, (out, data, from, to) -> out.append(data[from] == '1'));
          case "TINYINT" -> number(CellParser::integer, (out, value) -> out.append((byte) value));
          case "SMALLINT" -> number(CellParser::integer, (out, value) -> out.append((short) value));
          case "INTEGER" -> number(CellParser::integer, (out, value) -> out.append((int) value));
          case "BIGINT" -> number(CellParser::integer, (out, value) -> out.append(value));
          case "FLOAT" ->
              new DuckDbCells(
                  (out, data, from, to) -> out.append(CellParser.toFloat(data, from, to)),
                  (out, bits) -> out.append((float) Double.longBitsToDouble(bits)));
          case "DOUBLE" ->
              new DuckDbCells(
                  (out, data, from, to) -> out.append(CellParser.toDouble(data, from, to)),
                  (out, bits) -> out.append(Double.longBitsToDouble(bits)));
          case DuckDbTypes.TEXT, "BLOB", "JSON" -> fromText(type, BYTES);
          case "DATE" ->
              number(DuckDbMoments::days, (out, days) -> out.appendEpochDays((int) days));
          case "TIME" -> number(DuckDbMoments::microsOfDay, DuckDBAppender::appendDayMicros);
          case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" ->
              number(DuckDbMoments::micros, DuckDBAppender::appendEpochMicros);
          case "UUID" ->
              fromText(
                  type,
                  (out, data, from, to) -> out.append(UUID.fromString(string(data, from, to))));
          default -> null;
        });
  }

  private static DuckDbCells forCast(Column column) {
    if (column.nativeType().matches("(?s).*\\b(UNION\\(|VARIANT\\b).*")) {
      throw StoreException.permanent(
          "Column %s has the type %s, whose values would lose their own types. Copy it into a text column."
              .formatted(column.name(), column.nativeType()));
    }
    return fromText(
        column.type(),
        column.type().kind() == Kind.TIMESTAMP
            ? (out, data, from, to) -> out.append(DuckDbMoments.toDuckDb(string(data, from, to)))
            : BYTES);
  }

  private static DuckDbCells decimal(ValueType type) {
    int scale = type.scale();
    if (type.precision() > CellParser.LONG_DIGITS) {
      return fromText(
          type,
          (out, data, from, to) -> {
            BigInteger value = CellParser.decimal(data, from, to, scale).unscaledValue();
            out.appendDecimal(value.longValue(), value.shiftRight(Long.SIZE).longValue());
          });
    }
    Parser parser = (data, from, to) -> CellParser.unscaled(data, from, to, scale);
    if (type.precision() > 9) {
      return number(parser, (out, value) -> out.appendDecimal(value));
    }
    return type.precision() > 4
        ? number(parser, (out, value) -> out.appendDecimal((int) value))
        : number(parser, (out, value) -> out.appendDecimal((short) value));
  }

  private static DuckDbCells number(Parser parser, NumberWriter writer) {
    return new DuckDbCells(
        (out, data, from, to) -> writer.append(out, parser.parse(data, from, to)), writer);
  }

  private static DuckDbCells fromText(ValueType type, TextWriter writer) {
    return new DuckDbCells(
        writer,
        (out, value) -> {
          RowBatch one = new RowBatch(1, 1);
          TypedCells.addAsText(one, type, value);
          writer.append(out, one.data(), 0, one.sizeInBytes());
        });
  }

  private static String string(byte[] data, int from, int to) {
    return new String(data, from, to - from, UTF_8);
  }
}
