package io.rowferry.connectors.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** A page of byte strings, which are also how Parquet stores text, UUIDs and large decimals. */
final class BinaryValues extends PlainValues {
  /** The library keeps each row group's bounds in memory until the file ends. */
  private static final int MAX_BOUND_BYTES = 2048;

  private final ValueType type;
  private final Bound least = new Bound(-1);
  private final Bound greatest = new Bound(1);

  BinaryValues(PrimitiveType field, int width) {
    super(field, width);
    type = ParquetTypes.valueType(field);
  }

  @Override
  void add(RowBatch batch, int column) {
    boolean converts = type.kind() == Kind.DECIMAL || type.kind() == Kind.UUID;
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      int length = batch.length(row, column);
      if (length >= 0 && converts) {
        byte[] value =
            type.kind() == Kind.UUID ? uuid(batch, row, column) : decimal(batch, row, column);
        append(value, 0, value.length);
      } else if (length >= 0) {
        append(batch.data(), batch.start(row, column), length);
      }
    }
  }

  @Override
  void addBounds(Statistics<?> statistics) {
    if (type.kind() == Kind.DECIMAL) {
      addSignedBounds(statistics);
      return;
    }
    BinaryTruncator truncator = BinaryTruncator.getTruncator(field);
    statistics.updateStats(truncator.truncateMin(least.value(), MAX_BOUND_BYTES));
    statistics.updateStats(truncator.truncateMax(greatest.value(), MAX_BOUND_BYTES));
  }

  private void append(byte[] source, int start, int length) {
    byte[] out = reserve(Integer.BYTES + length);
    int at = size;
    if (width == VARIABLE) {
      INTS.set(out, at, length);
      at += Integer.BYTES;
    } else if (length != width) {
      throw StoreException.badRow(
          "Every value of this column in the file must have " + width + " bytes.", null);
    }
    System.arraycopy(source, start, out, at, length);
    long prefix = Long.reverseBytes((long) LONGS.get(out, at));
    if (length < Long.BYTES) {
      prefix &= ~(-1L >>> (Byte.SIZE * length));
    }
    prefix ^= Long.MIN_VALUE;
    if (prefix <= least.prefix || count == 0) {
      least.offer(prefix, at, length);
    }
    if (prefix >= greatest.prefix || count == 0) {
      greatest.offer(prefix, at, length);
    }
    size = at + length;
    count++;
  }

  /** Decimals do not sort by their bytes, so the library compares them. */
  private void addSignedBounds(Statistics<?> statistics) {
    for (int at = 0; at < size; ) {
      int length = width == VARIABLE ? (int) INTS.get(data, at) : width;
      int start = width == VARIABLE ? at + Integer.BYTES : at;
      statistics.updateStats(Binary.fromReusedByteArray(data, start, length));
      at = start + length;
    }
  }

  private byte[] uuid(RowBatch batch, int row, int column) {
    UUID id =
        UUID.fromString(
            new String(
                batch.data(), batch.start(row, column), batch.length(row, column), US_ASCII));
    return ByteBuffer.allocate(width)
        .putLong(id.getMostSignificantBits())
        .putLong(id.getLeastSignificantBits())
        .array();
  }

  private byte[] decimal(RowBatch batch, int row, int column) {
    int start = batch.start(row, column);
    BigInteger unscaled =
        batch.isTyped(row, column)
            ? BigInteger.valueOf(batch.typed(row, column))
            : CellParser.decimal(
                    batch.data(), start, start + batch.length(row, column), type.scale())
                .unscaledValue();
    byte[] number = unscaled.toByteArray();
    if (number.length >= width) {
      return number;
    }
    byte[] longer = new byte[width];
    Arrays.fill(longer, (byte) (number[0] >> 7));
    System.arraycopy(number, 0, longer, width - number.length, number.length);
    return longer;
  }

  /** Where the page's least or greatest value is. */
  private final class Bound {
    private final int direction;

    /** The first eight bytes, as a number that sorts like them. It settles most comparisons. */
    private long prefix;

    private int start;
    private int length;

    Bound(int direction) {
      this.direction = direction;
    }

    /** The offered prefix is at or beyond this bound's. */
    void offer(long otherPrefix, int otherStart, int otherLength) {
      if (count == 0 || otherPrefix != prefix || direction * compare(otherStart, otherLength) > 0) {
        prefix = otherPrefix;
        start = otherStart;
        length = otherLength;
      }
    }

    Binary value() {
      return Binary.fromReusedByteArray(data, start, length);
    }

    private int compare(int otherStart, int otherLength) {
      return Math.min(length, otherLength) <= Long.BYTES
          ? otherLength - length
          : Arrays.compareUnsigned(
              data, otherStart, otherStart + otherLength, data, start, start + length);
    }
  }
}
