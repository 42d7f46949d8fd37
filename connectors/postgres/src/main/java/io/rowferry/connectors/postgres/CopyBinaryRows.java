package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.WireStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers the rows of a binary COPY, so that the sink gets few large messages. */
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
    // The trailer is a message too.
    return Math.max(0, rows - 1);
  }
}
