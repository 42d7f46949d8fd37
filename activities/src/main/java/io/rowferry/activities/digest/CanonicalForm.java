package io.rowferry.activities.digest;

import com.dynatrace.hash4j.hashing.HashSink;
import io.rowferry.activities.value.DateTimeConversions;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Hashes a cell so that all formats of one value hash alike. A cell that is not a valid value of
 * the type is hashed as it is. Not thread-safe.
 */
interface CanonicalForm {
  // Each cell is followed by its length or by one of these markers, to separate it from the next.
  int NULL = -1;
  int REFUSED = -2;
  int NEGATIVE = -3;
  int POSITIVE = -4;
  int DOUBLE = -5;
  int JSON = -6;

  void put(byte[] data, int from, int to, HashSink hash);

  /** Chooses by the sink's column, because the source's cells have been converted to its type. */
  static CanonicalForm of(Column column) {
    ValueType type = column.type();
    // MySQL prints a decimal inside JSON, and reads it back as a double.
    if (type.kind() == Kind.JSON
        && type.has(Trait.NORMALIZED)
        && (!column.verbatim() || type.has(Trait.DOUBLE_BACKED))) {
      return new CanonicalJson();
    }
    if (column.equals(Column.REST)) {
      return CanonicalForm::rest;
    }
    if (column.verbatim()) {
      return CanonicalForm::raw;
    }
    return switch (type.kind()) {
      case INTEGER, DECIMAL -> new CanonicalDecimal(type.has(Trait.DOUBLE_BACKED));
      case FLOAT -> new CanonicalFloat(type);
      case TEXT -> type.has(Trait.PADDED) ? CanonicalForm::unpadded : CanonicalForm::raw;
      case DATE, TIME, TIMESTAMP, INSTANT ->
          type.has(Trait.LOOSE)
              ? new CanonicalTypedText(type, CanonicalForm::time)
              : CanonicalForm::time;
      case BOOLEAN, UUID ->
          type.has(Trait.LOOSE)
              ? new CanonicalTypedText(type, CanonicalForm::raw)
              : CanonicalForm::raw;
      case BINARY, BITS, JSON, OTHER -> CanonicalForm::raw;
    };
  }

  static void raw(byte[] data, int from, int to, HashSink hash) {
    hash.putBytes(data, from, to - from).putInt(to - from);
  }

  private static void rest(byte[] data, int from, int to, HashSink hash) {
    int length = ByteBuffer.wrap(data, from, to - from).order(ByteOrder.LITTLE_ENDIAN).getInt();
    raw(data, from + Integer.BYTES, from + Integer.BYTES + length, hash);
  }

  private static void unpadded(byte[] data, int from, int to, HashSink hash) {
    int end = to;
    while (end > from && data[end - 1] == ' ') {
      end--;
    }
    raw(data, from, end, hash);
  }

  private static void time(byte[] data, int from, int to, HashSink hash) {
    raw(data, from, DateTimeConversions.endOfValue(data, from, to), hash);
  }
}
