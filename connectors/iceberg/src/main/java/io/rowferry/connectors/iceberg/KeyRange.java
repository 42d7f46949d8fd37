package io.rowferry.connectors.iceberg;

import java.nio.ByteBuffer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The bounds of the first column of some keys. They are known only for integers. */
record KeyRange(long lowest, long highest) {
  static final KeyRange ANY = new KeyRange(Long.MIN_VALUE, Long.MAX_VALUE);

  /** Whether the file's statistics allow any of the keys. */
  boolean mayBeIn(DataFile file, NestedField first) {
    ByteBuffer lower = file.lowerBounds() == null ? null : file.lowerBounds().get(first.fieldId());
    ByteBuffer upper = file.upperBounds() == null ? null : file.upperBounds().get(first.fieldId());
    if (equals(ANY) || lower == null || upper == null) {
      return true;
    }
    return Conversions.<Long>fromByteBuffer(Types.LongType.get(), lower) <= highest
        && Conversions.<Long>fromByteBuffer(Types.LongType.get(), upper) >= lowest;
  }
}
