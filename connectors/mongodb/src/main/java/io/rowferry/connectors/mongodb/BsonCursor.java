package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;
import org.bson.types.Decimal128;

/**
 * Iterates over the fields of a BSON document without copying it. The accessors describe the
 * current field.
 */
final class BsonCursor {
  private static final byte[] ID = CommandDocuments.ID.getBytes(US_ASCII);

  final byte[] data;

  /** The offset of the document in {@link #data}. */
  final int origin;

  /**
   * The offset of the current field. {@link #value} is that of its value, and {@link #end} that of
   * the next field.
   */
  int start;

  int value;
  int end;

  BsonCursor(byte[] data, int origin) {
    this.data = data;
    this.origin = origin;
    this.end = origin + Integer.BYTES;
  }

  static BsonCursor of(RawBsonDocument document) {
    ByteBuffer bytes = document.getByteBuffer().asNIO();
    return new BsonCursor(bytes.array(), bytes.arrayOffset() + bytes.position());
  }

  /** Returns a cursor positioned on the value, as a field with an empty name. */
  static BsonCursor at(BsonValue value) {
    BsonCursor only = of(CommandDocuments.raw(new BsonDocument("", value)));
    only.next();
    return only;
  }

  int documentLength() {
    return int32(origin);
  }

  boolean next() {
    if (data[end] == 0) {
      return false;
    }
    start = end;
    value = afterZero(start + 1);
    end =
        switch (type()) {
          case NULL, UNDEFINED, MIN_KEY, MAX_KEY, END_OF_DOCUMENT -> value;
          case BOOLEAN -> value + 1;
          case INT32 -> value + 4;
          case DOUBLE, INT64, DATE_TIME, TIMESTAMP -> value + 8;
          case OBJECT_ID -> value + 12;
          case DECIMAL128 -> value + 16;
          case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> value + int32(value);
          case STRING, JAVASCRIPT, SYMBOL -> value + 4 + int32(value);
          case BINARY -> value + 5 + int32(value);
          case DB_POINTER -> value + 16 + int32(value);
          case REGULAR_EXPRESSION -> afterZero(afterZero(value));
        };
    return true;
  }

  BsonType type() {
    return BsonType.findByValue(data[start]);
  }

  String name() {
    return new String(data, start + 1, value - start - 2, UTF_8);
  }

  boolean isNamed(byte[] name) {
    return Arrays.equals(data, start + 1, value - 1, name, 0, name.length);
  }

  boolean isId() {
    return isNamed(ID);
  }

  /** Reads an INT32, or any eight-byte type. */
  long integer() {
    return type() == BsonType.INT32 ? int32(value) : int64(value);
  }

  double floating() {
    return Double.longBitsToDouble(int64(value));
  }

  Decimal128 decimal() {
    return Decimal128.fromIEEE754BIDEncoding(int64(value + 8), int64(value));
  }

  /** Decodes the value with the driver. */
  BsonValue decoded() {
    BasicOutputBuffer wrapper = new BasicOutputBuffer(end - value + 7);
    wrapper.writeInt32(end - value + 7);
    copy(wrapper, new byte[0]);
    wrapper.writeByte(0);
    return requireNonNull(
        new RawBsonDocument(wrapper.getInternalBuffer(), 0, wrapper.getSize()).get(""));
  }

  /** Writes the field under another name. */
  void copy(BasicOutputBuffer out, byte[] name) {
    begin(out, type(), name);
    out.writeBytes(data, value, end - value);
  }

  static void begin(BasicOutputBuffer out, BsonType type, byte[] name) {
    out.writeByte(type.getValue());
    out.writeBytes(name);
    out.writeByte(0);
  }

  /** Ends a document, and fills in the four-byte length that was reserved at {@code origin}. */
  static void endDocument(BasicOutputBuffer out, int origin) {
    out.writeByte(0);
    out.writeInt32(origin, out.getPosition() - origin);
  }

  /** Needed because the server does not check that strings are valid UTF-8. */
  boolean isUtf8(int from, int to) {
    for (int i = from; i < to; i++) {
      if (data[i] < 0) {
        byte[] reencoded = new String(data, i, to - i, UTF_8).getBytes(UTF_8);
        return Arrays.equals(data, i, to, reencoded, 0, reencoded.length);
      }
    }
    return true;
  }

  private int int32(int at) {
    return (data[at] & 0xff)
        | (data[at + 1] & 0xff) << 8
        | (data[at + 2] & 0xff) << 16
        | data[at + 3] << 24;
  }

  private long int64(int at) {
    return (int32(at) & 0xffffffffL) | (long) int32(at + 4) << 32;
  }

  private int afterZero(int from) {
    int at = from;
    while (data[at] != 0) {
      at++;
    }
    return at + 1;
  }
}
