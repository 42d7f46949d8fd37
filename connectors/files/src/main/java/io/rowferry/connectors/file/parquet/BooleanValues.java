package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.batch.RowBatch;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;

/** A page of booleans. Each takes a byte until the page is complete, and then a bit. */
final class BooleanValues extends PlainValues {
  private int trues;

  BooleanValues(PrimitiveType field) {
    super(field, 1);
  }

  @Override
  void add(RowBatch batch, int column) {
    if (count == 0) {
      trues = 0;
    }
    byte[] out = reserve(batch.rows());
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      if (!batch.isNull(row, column)) {
        // The last bit of the characters 0 and 1 is their value.
        int value = batch.data()[batch.start(row, column)] & 1;
        out[count++] = (byte) value;
        trues += value;
      }
    }
    size = count;
  }

  @Override
  void addBounds(Statistics<?> statistics) {
    statistics.updateStats(trues == count);
    statistics.updateStats(trues > 0);
  }

  @Override
  BytesInput bytes() {
    byte[] bits = new byte[(count + 7) / Byte.SIZE];
    for (int value = 0; value < count; value++) {
      bits[value >> 3] |= (byte) (data[value] << (value & 7));
    }
    return BytesInput.from(bits);
  }
}
