package io.rowferry.connectors.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.type.ValueType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** Converts cells to the values of primitive Parquet fields. */
final class ParquetEncoders {
  private ParquetEncoders() {}

  interface Encoder {
    void write(ColumnWriter column, byte[] data, int from, int to);
  }

  private interface ToLong {
    long of(byte[] data, int from, int to);
  }

  private interface ToBinary {
    Binary of(byte[] data, int from, int to);
  }

  static Encoder of(PrimitiveType field) {
    int level = field.isRepetition(Type.Repetition.REQUIRED) ? 0 : 1;
    return switch (field.getPrimitiveTypeName()) {
      case BOOLEAN -> (column, data, from, to) -> column.write(data[from] == '1', 0, level);
      case FLOAT ->
          (column, data, from, to) -> column.write(CellParser.toFloat(data, from, to), 0, level);
      case DOUBLE ->
          (column, data, from, to) -> column.write(CellParser.toDouble(data, from, to), 0, level);
      case INT32 -> {
        ToLong number = number(ParquetTypes.valueType(field));
        yield (column, data, from, to) -> column.write((int) number.of(data, from, to), 0, level);
      }
      case INT64 -> {
        ToLong number = number(ParquetTypes.valueType(field));
        yield (column, data, from, to) -> column.write(number.of(data, from, to), 0, level);
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        ToBinary bytes = bytes(field);
        yield (column, data, from, to) -> column.write(bytes.of(data, from, to), 0, level);
      }
    };
  }

  private static ToLong number(ValueType type) {
    int places = type.precision();
    return switch (type.kind()) {
      case DECIMAL -> (data, from, to) -> CellParser.unscaled(data, from, to, type.scale());
      case DATE -> CellParser::epochDay;
      case TIME ->
          (data, from, to) ->
              CellParser.second(data, from) * CellParser.tenTo(places)
                  + CellParser.fractionOfSecond(data, from, to, places);
      case TIMESTAMP, INSTANT -> (data, from, to) -> timestamp(data, from, to, places);
      case INTEGER, BOOLEAN, FLOAT, TEXT, BINARY, BITS, UUID, JSON, OTHER -> CellParser::integer;
    };
  }

  private static long timestamp(byte[] data, int from, int to, int places) {
    long second = CellParser.epochSecond(data, from, to);
    long unit = CellParser.tenTo(places);
    if (Math.abs(second) >= Long.MAX_VALUE / unit) {
      throw StoreException.badRow(
          "Parquet's nanoseconds reach only from 1677 to 2262."
              + " For a new file, set the sink's parameter parquet.timeUnit=micros.",
          null);
    }
    return second * unit
        + CellParser.fractionOfSecond(data, from + CellParser.TIME_START, to, places);
  }

  private static ToBinary bytes(PrimitiveType field) {
    ValueType type = ParquetTypes.valueType(field);
    int fixed =
        field.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? 0 : field.getTypeLength();
    return switch (type.kind()) {
      case DECIMAL ->
          (data, from, to) ->
              Binary.fromConstantByteArray(
                  extended(
                      CellParser.decimal(data, from, to, type.scale())
                          .unscaledValue()
                          .toByteArray(),
                      fixed));
      case UUID ->
          (data, from, to) -> {
            UUID id = UUID.fromString(new String(data, from, to - from, US_ASCII));
            return Binary.fromConstantByteArray(
                ByteBuffer.allocate(fixed)
                    .putLong(id.getMostSignificantBits())
                    .putLong(id.getLeastSignificantBits())
                    .array());
          };
      case TEXT,
          JSON,
          BINARY,
          BITS,
          OTHER,
          BOOLEAN,
          INTEGER,
          FLOAT,
          DATE,
          TIME,
          TIMESTAMP,
          INSTANT ->
          (data, from, to) -> {
            if (fixed > 0 && to - from != fixed) {
              throw StoreException.badRow(
                  "Every value of this column in the file must have " + fixed + " bytes.", null);
            }
            return Binary.fromReusedByteArray(data, from, to - from);
          };
    };
  }

  private static byte[] extended(byte[] number, int length) {
    if (number.length >= length) {
      return number;
    }
    byte[] longer = new byte[length];
    Arrays.fill(longer, (byte) (number[0] >> 7));
    System.arraycopy(number, 0, longer, length - number.length, number.length);
    return longer;
  }
}
