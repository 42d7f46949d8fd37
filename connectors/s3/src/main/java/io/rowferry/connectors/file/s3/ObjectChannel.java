package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.jspecify.annotations.Nullable;

/** One version of an object. Reading on keeps the request; a jump makes another. */
final class ObjectChannel implements SeekableByteChannel {
  private static final int CHEAPER_TO_SKIP = 256 << 10;

  private final Bucket bucket;
  private final StoredFile file;
  private final byte[] piece = new byte[64 << 10];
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
    int count = download.read(piece, 0, Math.min(piece.length, into.remaining()));
    if (count > 0) {
      into.put(piece, 0, count);
      position += count;
    }
    return count;
  }

  @Override
  public SeekableByteChannel position(long to) throws IOException {
    if (download != null && to >= position && to - position < CHEAPER_TO_SKIP && to <= size()) {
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
