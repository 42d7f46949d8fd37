package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Encodes rows as row groups. Each group stays in memory until it is complete. */
final class RowGroupWriter {
  private static final AtomicInteger WRITERS = new AtomicInteger();
  private static final long MAX_GROUP_BYTES = 64 << 20;

  /**
   * Limits a group's uncompressed size, so that a group that compresses well still fits in one
   * chunk.
   */
  private static final long MAX_CELL_BYTES = 256 << 20;

  /** The budget for all columns together. An entry uses several times its own size on the heap. */
  private static final int DICTIONARY_BYTES = 2 << 20;

  private static final int LONG_CELL = 2048;

  private final ParquetFileWriter file;
  private final MessageType schema;
  private final List<ColumnDescriptor> columns;
  private final ParquetEncoders.Encoder[] encoders;
  private final ParquetCodecs codec;

  /**
   * Columns with long values. The library keeps each group's full minimum and maximum in memory
   * until the file ends.
   */
  private final BitSet withoutStatistics = new BitSet();

  private long rows;

  RowGroupWriter(ParquetFileWriter file, MessageType schema, ParquetCodecs codec) {
    this.file = file;
    this.schema = schema;
    this.codec = codec;
    columns = schema.getColumns();
    encoders =
        columns.stream()
            .map(column -> ParquetEncoders.of(column.getPrimitiveType()))
            .toArray(ParquetEncoders.Encoder[]::new);
  }

  long write(RowStream stream) throws IOException {
    WRITERS.incrementAndGet();
    try {
      RowBatch batch = next(stream);
      while (batch != null) {
        batch = writeGroup(batch, stream);
      }
      return rows;
    } finally {
      WRITERS.decrementAndGet();
    }
  }

  /** Writes one row group, and returns the first batch that is not in it. */
  private @Nullable RowBatch writeGroup(RowBatch first, RowStream stream) throws IOException {
    ParquetProperties properties = properties();
    try (ColumnChunkPageWriteStore pages =
            new ColumnChunkPageWriteStore(
                codec,
                schema,
                properties.getAllocator(),
                properties.getColumnIndexTruncateLength(),
                true);
        ColumnWriteStore store = properties.newColumnWriteStore(schema, pages, pages)) {
      ColumnWriter[] writers =
          columns.stream().map(store::getColumnWriter).toArray(ColumnWriter[]::new);
      long before = rows;
      long cellBytes = 0;
      RowBatch batch = first;
      do {
        for (int row = 0; row < batch.rows(); row++) {
          writeRow(writers, batch, row);
          store.endRecord();
        }
        rows += batch.rows();
        cellBytes += batch.sizeInBytes();
        batch = next(stream);
      } while (batch != null && cellBytes < MAX_CELL_BYTES && store.getBufferedSize() < share());
      file.startBlock(rows - before);
      store.flush();
      pages.flushToFileWriter(file);
      file.endBlock();
      return batch;
    }
  }

  private void writeRow(ColumnWriter[] writers, RowBatch batch, int row) {
    int column = 0;
    try {
      for (; column < writers.length; column++) {
        int length = batch.length(row, column);
        if (length >= 0) {
          int start = batch.start(row, column);
          encoders[column].write(writers[column], batch.data(), start, start + length);
          if (length > LONG_CELL) {
            withoutStatistics.set(column);
          }
        } else if (columns.get(column).getMaxDefinitionLevel() > 0) {
          writers[column].writeNull(0, 0);
        } else {
          throw StoreException.badRow("The file's column does not allow NULL.", null);
        }
      }
    } catch (StoreException e) {
      throw StoreException.badRow(e.reason(), schema.getFieldName(column));
    }
  }

  private ParquetProperties properties() {
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(1000)
            .withDictionaryPageSize(Math.min(1 << 20, DICTIONARY_BYTES / columns.size() + 1024));
    withoutStatistics.stream()
        .forEach(column -> properties.withStatisticsEnabled(schema.getFieldName(column), false));
    return properties.build();
  }

  /** All writers share a fifth of the heap, or twice that while their buffers grow. */
  private static long share() {
    return Math.min(
        MAX_GROUP_BYTES, Runtime.getRuntime().maxMemory() / 5 / Math.max(2, WRITERS.get()));
  }

  private static @Nullable RowBatch next(RowStream stream) {
    RowBatch batch = stream.next();
    while (batch != null && batch.rows() == 0) {
      batch = stream.next();
    }
    return batch;
  }
}
