package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.WireStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the rows of a binary COPY into large buffers, so that the sink receives fewer messages.
 */
final class CopyBinaryRows implements WireStream {
  private final CopyMessages messages;
  private final byte[] buffer = new byte[128 * 1024];
  private byte @Nullable [] waiting;
  private long rows;

  CopyBinaryRows(CopyMessages messages) {
    this.messages = messages;
  }

  @Override
  public @Nullable ByteBuffer next() {
    int used = 0;
    byte[] message = waiting == null ? messages.next() : waiting;
    while (message != null && message.length <= buffer.length - used) {
      System.arraycopy(message, 0, buffer, used, message.length);
      used += message.length;
      rows++;
      message = messages.next();
    }
    waiting = used == 0 ? null : message;
    if (used > 0) {
      return ByteBuffer.wrap(buffer, 0, used);
    }
    rows += message == null ? 0 : 1;
    return message == null ? null : ByteBuffer.wrap(message);
  }

  @Override
  public long rows() {
    // The COPY trailer was counted as a message, but is not a row.
    return Math.max(0, rows - 1);
  }
}
