package io.rowferry.cli.stack;

import io.rowferry.cli.command.CommandFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Stops two Temporal servers from using the same database file. */
public final class FolderLock implements AutoCloseable {
  private final FileChannel channel;

  /** Creates the folder if need be. */
  public FolderLock(Path folder) {
    try {
      Files.createDirectories(folder);
      channel =
          FileChannel.open(
              folder.resolve("up.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() == null) {
        channel.close();
        throw new CommandFailure(
            "Another 'rowferry up' or 'rowferry demo' is using " + folder + ". Stop it first.");
      }
    } catch (IOException e) {
      throw new CommandFailure(
          "Cannot write to " + folder + ". Name another folder in ROWFERRY_DATA_DIR.");
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
