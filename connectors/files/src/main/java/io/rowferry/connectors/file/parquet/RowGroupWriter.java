package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;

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

  /** The budget for the unfinished pages of all columns together. */
  private static final int PAGE_BYTES = 2 << 20;

  private final ParquetFileWriter file;
  private final MessageType schema;
  private final List<ColumnEncoder> columns;
  private long groupRows;
  private long cellBytes;

  RowGroupWriter(ParquetFileWriter file, MessageType schema, ParquetCodecs codec) {
    this.file = file;
    this.schema = schema;
    PageEncoder pages = new PageEncoder(codec);
    int count = schema.getFieldCount();
    int pageBytes = Math.min(512 << 10, PAGE_BYTES / count + 4096);
    int dictionaryBytes = Math.min(1 << 20, DICTIONARY_BYTES / count + 1024);
    columns =
        schema.getColumns().stream()
            .map(column -> new ColumnEncoder(column, pages, pageBytes, dictionaryBytes))
            .toList();
  }

  long write(RowStream stream) throws IOException {
    WRITERS.incrementAndGet();
    try {
      long rows = 0;
      for (RowBatch batch = stream.next(); batch != null; batch = stream.next()) {
        long buffered = add(batch);
        rows += batch.rows();
        if (cellBytes >= MAX_CELL_BYTES || buffered >= share()) {
          endGroup();
        }
      }
      endGroup();
      return rows;
    } finally {
      WRITERS.decrementAndGet();
    }
  }

  /** Returns the size of the group so far. */
  private long add(RowBatch batch) throws IOException {
    long buffered = 0;
    for (int column = 0; column < columns.size(); column++) {
      try {
        columns.get(column).add(batch, column);
      } catch (StoreException e) {
        throw StoreException.badRow(e.reason(), schema.getFieldName(column));
      }
      buffered += columns.get(column).bufferedBytes();
    }
    groupRows += batch.rows();
    cellBytes += batch.sizeInBytes();
    return buffered;
  }

  private void endGroup() throws IOException {
    if (groupRows > 0) {
      file.startBlock(groupRows);
      for (ColumnEncoder column : columns) {
        column.writeTo(file, groupRows);
      }
      file.endBlock();
    }
    groupRows = 0;
    cellBytes = 0;
  }

  /** All writers share a fifth of the heap. */
  private static long share() {
    return Math.min(
        MAX_GROUP_BYTES, Runtime.getRuntime().maxMemory() / 5 / Math.max(2, WRITERS.get()));
  }
}
