package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.batch.RowBatch;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;

/** Collects one page's values, without its NULLs, in Parquet's PLAIN encoding. */
abstract class PlainValues {
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A larger array is needed only by unusually large values, and is not kept for the next page. */
  static final int MAX_KEPT_BYTES = 4 << 20;

  /** The {@link #width} of values that each begin with their length. */
  static final int VARIABLE = 0;

  final PrimitiveType field;
  final int width;

  /** It has eight spare bytes after the values, so that any value can be accessed as a long. */
  byte[] data = new byte[Long.BYTES];

  int size;
  int count;

  PlainValues(PrimitiveType field, int width) {
    this.field = field;
    this.width = width;
  }

  static PlainValues of(PrimitiveType field) {
    return switch (field.getPrimitiveTypeName()) {
      case BOOLEAN -> new BooleanValues(field);
      case INT32, FLOAT -> new NumberValues(field, Integer.BYTES);
      case INT64, DOUBLE -> new NumberValues(field, Long.BYTES);
      case BINARY -> new BinaryValues(field, VARIABLE);
      case FIXED_LEN_BYTE_ARRAY, INT96 -> new BinaryValues(field, field.getTypeLength());
    };
  }

  /** Adds the column's cells that are not NULL. */
  abstract void add(RowBatch batch, int column);

  /** Adds the least and the greatest value to the statistics. The page has at least one value. */
  abstract void addBounds(Statistics<?> statistics);

  /** Valid until the next change. */
  BytesInput bytes() {
    return BytesInput.from(data, 0, size);
  }

  final void clear() {
    size = 0;
    count = 0;
    if (data.length > MAX_KEPT_BYTES) {
      data = new byte[Long.BYTES];
    }
  }

  final byte[] reserve(int bytes) {
    if (data.length - size - Long.BYTES < bytes) {
      int more = Math.max(bytes, Math.min(size, MAX_KEPT_BYTES));
      data = Arrays.copyOf(data, Math.addExact(size + Long.BYTES, more));
    }
    return data;
  }
}
