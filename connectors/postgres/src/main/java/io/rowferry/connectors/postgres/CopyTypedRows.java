package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ByteConverter;

/** Decodes the rows of a binary COPY into batches. */
final class CopyTypedRows implements RowStream {
  /** The signature, the flags and the length of an extension that the server never sends. */
  private static final int HEADER_BYTES = 19;

  private static final int TRAILER = -1;

  private final CopyMessages messages;
  private final BinaryField[] fields;
  private final RowBatch batch;
  private int header = HEADER_BYTES;

  CopyTypedRows(CopyMessages messages, List<BinaryField> fields, int batchRows) {
    this.messages = messages;
    this.fields = fields.toArray(BinaryField[]::new);
    this.batch = new RowBatch(fields.size(), batchRows);
  }

  @Override
  public @Nullable RowBatch next() {
    batch.clear();
    for (byte[] message = messages.next();
        message != null;
        message = batch.isFull() ? null : messages.next()) {
      if (header < message.length && ByteConverter.int2(message, header) != TRAILER) {
        addRow(message, header + Short.BYTES);
      }
      header = 0;
    }
    return batch.rows() == 0 ? null : batch;
  }

  private void addRow(byte[] message, int start) {
    int at = start;
    for (BinaryField field : fields) {
      int length = ByteConverter.int4(message, at);
      at += Integer.BYTES;
      if (length < 0) {
        batch.addNull();
      } else {
        field.add(batch, message, at, length);
        at += length;
      }
    }
  }
}
