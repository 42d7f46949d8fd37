package io.rowferry.activities.digest;

import com.google.common.collect.AbstractIterator;
import io.rowferry.connectors.StoreException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file of rows, written once and read once. It is unlinked while it is open, so even a
 * killed process leaves nothing behind.
 */
final class SpillFile implements AutoCloseable {
  private static final int BUFFER = 32 * 1024;

  private final FileChannel file;
  private long count;

  SpillFile() {
    try {
      file =
          FileChannel.open(
              Files.createTempFile("rowferry", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void write(Iterator<HashedRow> candidates) {
    try {
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER));
      for (; candidates.hasNext(); count++) {
        candidates.next().write(out);
      }
      out.flush();
      file.position(0);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  Iterator<HashedRow> read() {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER));
    return new AbstractIterator<>() {
      private long left = count;

      @Override
      protected @Nullable HashedRow computeNext() {
        try {
          return left-- > 0 ? HashedRow.read(in) : endOfData();
        } catch (IOException e) {
          throw failure(e);
        }
      }
    };
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static StoreException failure(IOException cause) {
    return StoreException.permanent(
        "The rows that may differ cannot be kept in "
            + System.getProperty("java.io.tmpdir")
            + " ("
            + cause.getMessage()
            + "). Make room there, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.");
  }
}
