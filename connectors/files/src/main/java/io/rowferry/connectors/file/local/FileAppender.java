package io.rowferry.connectors.file.local;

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
import org.jspecify.annotations.Nullable;

/**
 * Copies files to the end of another. The bytes are already in the page cache once, and must reach
 * the disk anyway. Large files are therefore written with direct I/O where the file system has it.
 */
final class FileAppender {
  private static final int BUFFER_BYTES = 2 << 20;

  private final Path path;
  private final FileChannel target;
  private @Nullable ByteBuffer buffer;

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
    try (FileChannel direct = FileChannel.open(path, StandardOpenOption.WRITE, directOption())) {
      int block = Math.toIntExact(Files.getFileStore(path).getBlockSize());
      ByteBuffer bytes = buffer(block);
      int unaligned = Math.floorMod(-targetStart, block);
      copyThroughCache(from, input, unaligned);
      for (done = unaligned; fill(bytes, from); done += bytes.limit()) {
        if (direct.write(bytes, targetStart + done) < bytes.limit()) {
          break;
        }
      }
    } catch (IOException | UnsupportedOperationException | ReflectiveOperationException refused) {
      // The rest goes through the cache. A real failure, such as a full disk, then happens again.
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

  private ByteBuffer buffer(int block) {
    if (Integer.bitCount(block) != 1 || block > BUFFER_BYTES) {
      throw new UnsupportedOperationException("No buffer can be aligned to these blocks.");
    }
    if (buffer == null) {
      buffer =
          ByteBuffer.allocateDirect(BUFFER_BYTES + block)
              .alignedSlice(block)
              .slice(0, BUFFER_BYTES);
    }
    return buffer;
  }

  /** Returns whether the buffer was filled. */
  private static boolean fill(ByteBuffer bytes, FileChannel from) throws IOException {
    int count = from.read(bytes.clear());
    bytes.flip();
    return count == bytes.capacity();
  }

  /** It is looked up by name, because it is in a module that a runtime may lack. */
  private static OpenOption directOption() throws ReflectiveOperationException {
    return (OpenOption)
        Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
  }
}
