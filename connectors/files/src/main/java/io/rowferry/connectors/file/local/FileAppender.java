package io.rowferry.connectors.file.local;

import static java.util.Objects.requireNonNullElseGet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Copies files to the end of another. The bytes are already in the page cache once, and must reach
 * the disk anyway. Large files are therefore written with direct I/O where the file system has it.
 */
final class FileAppender {
  private static final int BUFFER_BYTES = 2 << 20;

  private static final int MAX_BLOCK_BYTES = 64 << 10;

  /** Buffers are reused, because the memory of a dropped one may stay taken for a long time. */
  private static final Queue<ByteBuffer> SPARE = new ConcurrentLinkedQueue<>();

  /** It is looked up by name, because the compiler warns of any direct use of its module. */
  private static final String OPTIONS = "com.sun.nio.file.ExtendedOpenOption";

  private final Path path;
  private final FileChannel target;

  /** The channel is open on the path, and positioned at its end. */
  FileAppender(Path path, FileChannel target) {
    this.path = path;
    this.target = target;
  }

  /** The bytes are durable on return. */
  void append(List<StoredFile> inputs) throws IOException {
    for (StoredFile input : inputs) {
      try (FileChannel from = FileChannel.open(Path.of(input.path()))) {
        if (from.size() != input.size()) {
          throw StoreException.retryable(input.path() + " changed while it was being read.");
        }
        if (input.size() > 2 * BUFFER_BYTES) {
          copyDirectly(from, input);
        }
        copyThroughCache(from, input, input.size() - from.position());
      }
    }
    target.force(true);
  }

  /** Copies as many whole buffers as it can, and leaves both channels positioned after them. */
  private void copyDirectly(FileChannel from, StoredFile input) throws IOException {

    long targetStart = target.position();
    long done = 0;
    ByteBuffer bytes = requireNonNullElseGet(SPARE.poll(), FileAppender::newBuffer);
    try (FileChannel direct = FileChannel.open(path, StandardOpenOption.WRITE, directOption())) {
      int block = Math.toIntExact(Files.getFileStore(path).getBlockSize());
      if (Integer.bitCount(block) != 1 || block > MAX_BLOCK_BYTES) {
        throw new UnsupportedOperationException("The buffer is not aligned to these blocks.");
      }
      int unaligned = Math.floorMod(-targetStart, block);
      copyThroughCache(from, input, unaligned);
      for (done = unaligned; fill(bytes, from); done += bytes.limit()) {
        if (direct.write(bytes, targetStart + done) < bytes.limit()) {
          break;
        }
      }
    } catch (IOException | UnsupportedOperationException | ClassNotFoundException refused) {
      // The rest goes through the cache. A real failure, such as a full disk, then happens again.
    } finally {
      SPARE.add(bytes);
    }
    from.position(done);
    target.position(targetStart + done);
  }

  private void copyThroughCache(FileChannel from, StoredFile input, long count) throws IOException {
    long end = from.position() + count;
    while (from.position() < end) {
      long step = from.transferTo(from.position(), end - from.position(), target);
      if (step == 0) {
        throw new EOFException(input.path() + " became shorter while it was being read.");
      }
      from.position(from.position() + step);
    }
  }

  private static ByteBuffer newBuffer() {
    return ByteBuffer.allocateDirect(BUFFER_BYTES + MAX_BLOCK_BYTES)
        .alignedSlice(MAX_BLOCK_BYTES)
        .slice(0, BUFFER_BYTES);
  }

  /** Returns whether the buffer was filled. */
  private static boolean fill(ByteBuffer bytes, FileChannel from) throws IOException {
    int count = from.read(bytes.clear());
    bytes.flip();
    return count == bytes.capacity();
  }

  private static OpenOption directOption() throws ClassNotFoundException {
    return Stream.of(Class.forName(OPTIONS).asSubclass(OpenOption.class).getEnumConstants())
        .filter(option -> option.toString().equals("DIRECT"))
        .findFirst()
        .orElseThrow(UnsupportedOperationException::new);
  }
}
