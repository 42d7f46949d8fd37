package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of a text COPY into batches. */
final class CopyTextRows implements RowStream {
  private final CopyMessages messages;
  private final CopyTextDecoder decoder;
  private final RowBatch batch;

  CopyTextRows(CopyMessages messages, List<Column> columns, int batchRows) {
    this.messages = messages;
    this.decoder =
        new CopyTextDecoder(columns.stream().map(column -> column.type().kind()).toList());
    this.batch = new RowBatch(columns.size(), batchRows);
  }

  @Override
  public @Nullable RowBatch next() {
    batch.clear();
    for (byte[] line = messages.next();
        line != null;
        line = batch.isFull() ? null : messages.next()) {
      decoder.add(line, batch);
    }
    return batch.rows() == 0 ? null : batch;
  }
}
