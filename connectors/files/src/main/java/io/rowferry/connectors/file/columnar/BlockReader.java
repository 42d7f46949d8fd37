package io.rowferry.connectors.file.columnar;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;

/**
 * Reads many columns of a file side by side, on one thread. Each column fetches one block at a
 * time. That avoids both holding a whole row group in memory and opening a connection for each
 * column.
 */
public final class BlockReader {
  /** The memory for the blocks of all columns together. */
  private static final int BUDGET = 4 << 20;

  private static final int MIN_BLOCK_BYTES = 16 << 10;

  private final StoredFile file;
  private byte[] prefetched = new byte[0];
  private long prefetchedFrom;

  public BlockReader(StoredFile file) {
    this.file = file;
  }

  /**
   * Returns a stream's block size. Its share of the budget equals its share of the bytes to be
   * read.
   */
  public static int sizeFor(long length, long ofAll) {
    return (int) Math.max(MIN_BLOCK_BYTES, (double) BUDGET * length / Math.max(1, ofAll));
  }

  /** Fetches a small range in one request, instead of one request for each column. */
  public void prefetch(long start, long end) {
    if (end - start <= BUDGET) {
      prefetched = fetch(start, (int) (end - start));
      prefetchedFrom = start;
    }
  }

  /**
   * Throws {@link UncheckedIOException}, because the libraries call it from methods that declare no
   * checked exception.
   */
  public ByteBuffer read(long start, int length) {
    return start >= prefetchedFrom
            && length >= 0
            && start + length <= prefetchedFrom + prefetched.length
        ? ByteBuffer.wrap(prefetched, (int) (start - prefetchedFrom), length).slice()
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
   * Runs a library's decoder, and separates storage failures, which may be retried, from damaged
   * files. The libraries report damage with exceptions of every kind.
   */
  public static <T> T decoding(String format, Callable<T> work) throws IOException {
    try {
      return work.call();
    } catch (Exception e) {
      Throwable rootCause = e;
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof StoreException classified) {
          throw classified;
        }
        if (cause instanceof StorageFailure failure) {
          throw failure.getCause();
        }
        rootCause = cause;
      }
      throw new StoreException(
          StoreException.Kind.PERMANENT,
          "The file is damaged, or is not " + format + ": " + rootCause,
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
        throw StoreException.permanent("The file changed while it was being read.");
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
