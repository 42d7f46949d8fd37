package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Groups rows by partition on the local disk. The partitions can then be written one at a time, so
 * that memory does not grow with their number.
 */
final class PartitionSpool implements AutoCloseable {
  private static final int MAX_BUFFERED_BYTES = 4 << 20;
  private static final int MAX_PARTITIONS = 20_000;

  /** In place of a cell's length, it marks a typed cell. */
  private static final int TYPED = Integer.MIN_VALUE;

  private final List<NestedField> fields;
  private final PartitionKey key;
  private final int[] sources;
  private final List<Function<Object, Object>> transforms = new ArrayList<>();
  private final Map<PartitionKey, SpooledRows> partitions = new LinkedHashMap<>();
  private final ScratchFile file = new ScratchFile();
  private long buffered;

  /** A partition's rows. Each cell is its length and its bytes. */
  private static final class SpooledRows {
    /** The position and the length of each block on disk. */
    final List<long[]> blocks = new ArrayList<>();

    ByteBuffer buffer = ByteBuffer.allocate(0);
  }

  @SuppressWarnings("unchecked")
  PartitionSpool(IcebergTable table, List<NestedField> fields) {
    this.fields = fields;
    PartitionSpec spec = table.metadata().spec();
    key = new PartitionKey(spec, table.schema());
    sources =
        spec.fields().stream()
            .mapToInt(field -> IcebergTable.ids(fields).indexOf(field.sourceId()))
            .toArray();
    for (PartitionField field : spec.fields()) {
      transforms.add(
          (Function<Object, Object>)
              field.transform().bind(table.schema().findType(field.sourceId())));
    }
  }

  void addAll(RowStream rows) {
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        add(partitionOf(batch, row), batch, row);
      }
      if (buffered >= MAX_BUFFERED_BYTES) {
        flush();
      }
    }
    flush();
  }

  void forEach(BiConsumer<PartitionKey, RowStream> action) {
    RowBatch batch = new RowBatch(fields.size(), RowBatch.DEFAULT_ROWS);
    partitions.forEach(
        (partition, rows) -> {
          Iterator<long[]> blocks = rows.blocks.iterator();
          action.accept(partition, () -> fill(batch, rows, blocks));
          rows.buffer = ByteBuffer.allocate(0);
        });
  }

  @Override
  public void close() {
    file.close();
  }

  private SpooledRows partitionOf(RowBatch batch, int row) {
    for (int i = 0; i < sources.length; i++) {
      int column = sources[i];
      Object value = null;
      if (column >= 0 && !batch.isNull(row, column)) {
        value =
            transforms
                .get(i)
                .apply(IcebergTypes.value(fields.get(column).type(), batch, row, column));
      }
      key.set(i, value);
    }
    SpooledRows rows = partitions.get(key);
    if (rows == null) {
      if (partitions.size() == MAX_PARTITIONS) {
        throw StoreException.permanent(
            "The rows fall into more than "
                + MAX_PARTITIONS
                + " partitions, and each needs its own file. Partition the table more coarsely.");
      }
      rows = new SpooledRows();
      partitions.put(key.copy(), rows);
    }
    return rows;
  }

  private void add(SpooledRows rows, RowBatch batch, int row) {
    for (int column = 0; column < fields.size(); column++) {
      int length = batch.length(row, column);
      int needed = Integer.BYTES + Math.max(0, length);
      if (rows.buffer.remaining() < needed) {
        rows.buffer =
            ByteBuffer.allocate(2 * rows.buffer.position() + needed).put(rows.buffer.flip());
      }
      if (length < 0) {
        rows.buffer.putInt(length);
      } else if (batch.isTyped(row, column)) {
        rows.buffer.putInt(TYPED).putLong(batch.typed(row, column));
      } else {
        rows.buffer.putInt(length).put(batch.data(), batch.start(row, column), length);
      }
      buffered += needed;
    }
  }

  private void flush() {
    for (SpooledRows rows : partitions.values()) {
      if (rows.buffer.position() > 0) {
        rows.blocks.add(new long[] {file.size(), rows.buffer.position()});
        file.append(rows.buffer.array(), rows.buffer.position());
        rows.buffer = ByteBuffer.allocate(0);
      }
    }
    buffered = 0;
  }

  private @Nullable RowBatch fill(RowBatch batch, SpooledRows rows, Iterator<long[]> blocks) {
    batch.clear();
    while (!batch.isFull() && (rows.buffer.hasRemaining() || blocks.hasNext())) {
      if (!rows.buffer.hasRemaining()) {
        long[] block = blocks.next();
        rows.buffer = ByteBuffer.allocate((int) block[1]);
        file.read(block[0], rows.buffer.array(), (int) block[1]);
      }
      for (int column = 0; column < fields.size(); column++) {
        int length = rows.buffer.getInt();
        if (length == TYPED) {
          batch.addTyped(rows.buffer.getLong());
        } else if (length < 0) {
          batch.addNull();
        } else {
          batch.add(rows.buffer.array(), rows.buffer.position(), length);
          rows.buffer.position(rows.buffer.position() + length);
        }
      }
    }
    return batch.rows() == 0 ? null : batch;
  }
}
