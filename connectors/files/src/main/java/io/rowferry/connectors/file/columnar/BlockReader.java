package io.rowferry.connectors.file.columnar;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;

/**
 * Reads a file for one thread that follows many columns at once. Each column takes a block at a
 * time, so that neither a group of rows nor a connection for each column is held.
 */
public final class BlockReader {
  /** For the blocks of all columns together. */
  private static final int BUDGET = 4 << 20;

  private static final int SMALLEST = 16 << 10;

  private final StoredFile file;
  private byte[] kept = new byte[0];
  private long keptFrom;

  public BlockReader(StoredFile file) {
    this.file = file;
  }

  /** The size of a block of a stream, whose share of the budget is its share of all bytes. */
  public static int sizeFor(long length, long ofAll) {
    return (int) Math.max(SMALLEST, (double) BUDGET * length / Math.max(1, ofAll));
  }

  /** If the range is small, one request now saves one for each column. */
  public void expect(long start, long end) {
    if (end - start <= BUDGET) {
      kept = fetch(start, (int) (end - start));
      keptFrom = start;
    }
  }

  /** Throws {@link UncheckedIOException}, since the libraries call it where nothing is declared. */
  public ByteBuffer read(long start, int length) {
    return start >= keptFrom && length >= 0 && start + length <= keptFrom + kept.length
        ? ByteBuffer.wrap(kept, (int) (start - keptFrom), length).slice()
        : ByteBuffer.wrap(fetch(start, length));
  }

  public InputStream stream(long start, long end, int blockSize) {
    return new InputStream() {
      private ByteBuffer block = ByteBuffer.allocate(0);
      private long next = start;

      @Override
      public int read() {
        return hasMore() ? block.get() & 0xff : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        if (length > 0 && !hasMore()) {
          return -1;
        }
        int count = Math.min(length, block.remaining());
        block.get(into, offset, count);
        return count;
      }

      private boolean hasMore() {
        if (!block.hasRemaining() && next < end) {
          block = BlockReader.this.read(next, (int) Math.min(blockSize, end - next));
          next += block.remaining();
        }
        return block.hasRemaining();
      }
    };
  }

  /**
   * Runs a library's decoding, and tells a storage that failed, which may be tried again, from a
   * file that is damaged, of which the libraries complain with exceptions of every kind.
   */
  public static <T> T decoding(String format, Callable<T> work) throws IOException {
    try {
      return work.call();
    } catch (Exception e) {
      Throwable deepest = e;
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof StoreException classified) {
          throw classified;
        }
        if (cause instanceof StorageFailure failure) {
          throw failure.getCause();
        }
        deepest = cause;
      }
      throw new StoreException(
          StoreException.Kind.PERMANENT,
          "The file is damaged, or is not " + format + ": " + deepest,
          null,
          e);
    }
  }

  private byte[] fetch(long start, int length) {
    if (start < 0 || length < 0 || start + length > file.size()) {
      throw new IllegalArgumentException("It refers to bytes beyond its end.");
    }
    byte[] bytes = new byte[length];
    try (InputStream in = file.read(start, start + length)) {
      if (in.readNBytes(bytes, 0, length) < length) {
        throw StoreException.permanent("The file has changed while it was read.");
      }
      return bytes;
    } catch (IOException e) {
      throw new StorageFailure(e);
    }
  }

  private static final class StorageFailure extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    StorageFailure(IOException cause) {
      super(cause);
    }
  }
}
