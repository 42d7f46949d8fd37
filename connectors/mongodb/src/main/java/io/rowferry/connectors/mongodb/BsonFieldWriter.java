package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.UUID;
import org.bson.BsonType;
import org.bson.io.BasicOutputBuffer;
import org.bson.types.Decimal128;

/** Writes one column's cells as a BSON field. Not thread-safe. */
interface BsonFieldWriter {
  /**
   * Throws BAD_ROW if the field's type cannot hold the value. The caller adds the column's name.
   */
  void write(BasicOutputBuffer out, byte[] name, byte[] data, int start, int length);

  static BsonFieldWriter of(Column column) {
    if (column.verbatim()) {
      return new VerbatimCells()::write;
    }
    FieldType type = FieldType.of(column);
    return switch (type) {
      case STRING -> BsonFieldWriter::string;
      case BINARY -> (out, name, data, start, length) -> binary(out, name, 0, data, start, length);
      case ANY, JSON -> {
        JsonToBson json = new JsonToBson();
        yield (out, name, data, start, length) ->
            BsonCursor.at(json.parse(data, start, length)).copy(out, name);
      }
      default ->
          (out, name, data, start, length) ->
              parsed(type, out, name, new String(data, start, length, UTF_8));
    };
  }

  static void string(BasicOutputBuffer out, byte[] name, byte[] data, int start, int length) {
    BsonCursor.begin(out, BsonType.STRING, name);
    out.writeInt32(length + 1);
    out.writeBytes(data, start, length);
    out.writeByte(0);
  }

  static void integer(BasicOutputBuffer out, byte[] name, long number, boolean wide) {
    BsonCursor.begin(out, wide ? BsonType.INT64 : BsonType.INT32, name);
    if (wide) {
      out.writeInt64(number);
    } else {
      out.writeInt32(Math.toIntExact(number));
    }
  }

  private static void binary(
      BasicOutputBuffer out, byte[] name, int subtype, byte[] data, int start, int length) {
    BsonCursor.begin(out, BsonType.BINARY, name);
    out.writeInt32(length);
    out.writeByte(subtype);
    out.writeBytes(data, start, length);
  }

  private static void parsed(FieldType type, BasicOutputBuffer out, byte[] name, String cell) {
    switch (type) {
      case BOOL -> {
        BsonCursor.begin(out, BsonType.BOOLEAN, name);
        out.writeByte(cell.equals("1") ? 1 : 0);
      }
      case INT, LONG -> integer(out, name, Long.parseLong(cell), type == FieldType.LONG);
      case DOUBLE -> {
        BsonCursor.begin(out, BsonType.DOUBLE, name);
        out.writeDouble(NumberInput.parseDouble(cell, true));
      }
      case DECIMAL -> {
        Decimal128 number =
            cell.charAt(cell.length() - 1) > '9'
                ? Decimal128.parse(cell)
                : JsonToBson.decimal(new BigDecimal(cell));
        BsonCursor.begin(out, BsonType.DECIMAL128, name);
        out.writeInt64(number.getLow());
        out.writeInt64(number.getHigh());
      }
      case DATE, DAY -> {
        if (cell.endsWith("infinity")) {
          throw StoreException.badRow("'" + cell + "' is not a finite date", null);
        }
        BsonCursor.begin(out, BsonType.DATE_TIME, name);
        out.writeInt64(BsonDates.millis(cell));
      }
      case TIMESTAMP_TEXT, INSTANT_TEXT -> {
        byte[] iso = BsonDates.toIso(cell, type == FieldType.INSTANT_TEXT).getBytes(UTF_8);
        string(out, name, iso, 0, iso.length);
      }
      case OBJECT_ID -> {
        if (!cell.matches("[0-9a-f]{24}")) {
          throw StoreException.badRow(
              "the collection has ObjectIds here, and the value is not 24 hexadecimal digits in lower case",
              null);
        }
        BsonCursor.begin(out, BsonType.OBJECT_ID, name);
        out.writeBytes(HexFormat.of().parseHex(cell));
      }
      case UUID ->
          binary(
              out,
              name,
              FieldType.UUID_SUBTYPE,
              HexFormat.of().parseHex(cell.replace("-", "")),
              0,
              FieldType.UUID_BYTES);
      case STRING, BINARY, ANY, JSON ->
          throw new IllegalArgumentException(type + " is written from its bytes");
    }
  }
}
