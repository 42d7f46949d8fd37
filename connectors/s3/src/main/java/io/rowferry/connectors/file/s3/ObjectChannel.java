package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A seekable, read-only view of one version of an object. Sequential reads share a request, and a
 * long or backward seek starts a new one.
 */
final class ObjectChannel implements SeekableByteChannel {
  private static final int MAX_SKIP_BYTES = 256 << 10;

  private final Bucket bucket;
  private final StoredFile file;
  private final byte[] buffer = new byte[64 << 10];
  private @Nullable Download download;
  private long position;
  private boolean open = true;

  ObjectChannel(Bucket bucket, StoredFile file) {
    this.bucket = bucket;
    this.file = file;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    }
    if (download == null) {
      download = new Download(bucket, file.path(), file.version(), position, file.size());
    }
    int count = download.read(buffer, 0, Math.min(buffer.length, into.remaining()));
    if (count > 0) {
      into.put(buffer, 0, count);
      position += count;
    }
    return count;
  }

  @Override
  public SeekableByteChannel position(long to) throws IOException {
    if (download != null && to >= position && to - position < MAX_SKIP_BYTES && to <= size()) {
      download.skipNBytes(to - position);
    } else {
      endRequest();
    }
    position = to;
    return this;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    endRequest();
  }

  private void endRequest() throws IOException {
    if (download != null) {
      download.close();
      download = null;
    }
  }
}
