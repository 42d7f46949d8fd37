package io.rowferry.connectors.iceberg;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Hashes keys. Equal values get equal hashes, even if their texts differ, as 1.5 and 1.50 do. */
final class KeyHasher {
  private final Kind[] kinds;
  private final boolean[] singlePrecision;
  private final int[] columns;
  private final HashStream128 stream = Hashing.xxh3_128().hashStream();
  private long lowest = Long.MAX_VALUE;
  private long highest = Long.MIN_VALUE;
  private boolean sawNull;

  /** For batches that have exactly the key's columns. */
  KeyHasher(List<NestedField> key) {
    this(key, key);
  }

  /** For batches that have these fields, among which is the key. */
  KeyHasher(List<NestedField> key, List<NestedField> fields) {
    kinds =
        key.stream()
            .map(field -> IcebergTypes.column(field, false).type().kind())
            .toArray(Kind[]::new);
    columns =
        key.stream().mapToInt(field -> IcebergTable.ids(fields).indexOf(field.fieldId())).toArray();
    singlePrecision = new boolean[key.size()];
    for (int i = 0; i < key.size(); i++) {
      singlePrecision[i] = key.get(i).type().typeId() == Type.TypeID.FLOAT;
    }
  }

  /** For batches that have the key's columns at these indexes. */
  static KeyHasher at(List<NestedField> key, IntUnaryOperator columns) {
    KeyHasher hasher = new KeyHasher(key);
    Arrays.setAll(hasher.columns, columns);
    return hasher;
  }

  boolean hasNull(RowBatch batch, int row) {
    for (int column : columns) {
      if (batch.isNull(row, column)) {
        return true;
      }
    }
    return false;
  }

  void add(RowBatch batch, int row, KeyHashes hashes, long number) {
    HashValue128 hash = hash(batch, row);
    hashes.add(hash.getMostSignificantBits(), hash.getLeastSignificantBits(), number);
  }

  HashValue128 hash(RowBatch batch, int row) {
    stream.reset();
    for (int i = 0; i < columns.length; i++) {
      int length = batch.length(row, columns[i]);
      stream.putBoolean(length < 0);
      if (length >= 0) {
        int from = batch.start(row, columns[i]);
        put(i, batch.data(), from, from + length);
      } else {
        sawNull = true;
      }
    }
    return stream.get();
  }

  /** The range of the keys that were hashed so far. */
  KeyRange range() {
    return kinds[0] != Kind.INTEGER || sawNull ? KeyRange.ANY : new KeyRange(lowest, highest);
  }

  private void put(int part, byte[] data, int from, int to) {
    switch (kinds[part]) {
      case INTEGER -> {
        long value = CellParser.integer(data, from, to);
        stream.putLong(value);
        if (part == 0) {
          lowest = Math.min(lowest, value);
          highest = Math.max(highest, value);
        }
      }
      case FLOAT -> {
        double value =
            singlePrecision[part]
                ? CellParser.toFloat(data, from, to)
                : CellParser.toDouble(data, from, to);
        stream.putLong(Double.doubleToLongBits(value));
      }
      case DECIMAL -> {
        String text = new String(data, from, to - from, US_ASCII);
        stream.putString(
            text.isEmpty() || data[to - 1] > '9'
                ? text
                : new BigDecimal(text).stripTrailingZeros().toString());
      }
      case TIME, TIMESTAMP, INSTANT -> putBytes(data, from, endOfFraction(data, from, to));
      case BOOLEAN, TEXT, BINARY, BITS, DATE, UUID, JSON, OTHER -> putBytes(data, from, to);
    }
  }

  private void putBytes(byte[] data, int from, int to) {
    stream.putBytes(data, from, to - from).putInt(to - from);
  }

  /** Where a time ends without the trailing zeros of its fraction. */
  private static int endOfFraction(byte[] data, int from, int to) {
    int point = from;
    while (point < to && data[point] != '.') {
      point++;
    }
    int end = to;
    while (end > point && (data[end - 1] == '0' || data[end - 1] == '.')) {
      end--;
    }
    return end;
  }
}
