package io.rowferry.connectors.file.text;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.table.Column;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Converts a chunk's records to row batches. A field that is invalid for its column's type is
 * marked as a faulty cell.
 */
public final class TextRows implements FileFormat.Rows {
  private final RecordFields.Source source;
  private final String fileName;
  private final int[] indexes;
  private final FieldParser[] readers;
  private final RowBatch batch;

  /** {@code indexes} has each column's field index, or -1. */
  public TextRows(
      RecordFields.Source source,
      String fileName,
      List<Column> columns,
      int[] indexes,
      int batchRows) {
    this.source = source;
    this.fileName = fileName;
    this.indexes = indexes;
    this.readers = columns.stream().map(FieldParser::new).toArray(FieldParser[]::new);
    this.batch = new RowBatch(columns.size(), batchRows);
  }

  @Override
  public @Nullable RowBatch next() throws IOException {
    batch.clear();
    for (RecordFields fields; !batch.isFull() && (fields = source.next()) != null; ) {
      add(fields);
    }
    return batch.rows() == 0 ? null : batch;
  }

  @Override
  public long skipped() {
    return source.skipped();
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  private void add(RecordFields fields) {
    batch.beginRowAt(fileName, fields.line());
    for (int column = 0; column < readers.length; column++) {
      readers[column].add(fields, indexes[column], batch);
    }
  }
}
