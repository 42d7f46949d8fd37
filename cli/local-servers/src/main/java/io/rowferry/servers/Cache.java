package io.rowferry.servers;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A cache of folders that are slow to create. All processes of one user share it. */
final class Cache {
  private Cache() {}

  static boolean has(String name) {
    return Files.exists(marker(name));
  }

  /** Returns the folder of this name. {@code maker} is called to create it only the first time. */
  static synchronized Path folder(String name, Consumer<Path> maker) {
    Path folder = root().resolve(name);
    if (has(name) && Files.isDirectory(folder)) {
      return folder;
    }
    try {
      Files.createDirectories(root());
      try (FileChannel lock =
          FileChannel.open(
              root().resolve(name + ".lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        lock.lock();
        if (!has(name) || !Files.isDirectory(folder)) {
          // conda writes the folder's path into its programs, so the folder cannot be built
          // elsewhere and moved. A marker file shows that it is complete.
          Files.deleteIfExists(marker(name));
          Folders.delete(folder);
          maker.accept(folder);
          Files.createFile(marker(name));
        }
      }
      return folder;
    } catch (IOException e) {
      throw new NotInstalledException(
          "Cannot write to " + root() + "; name another folder in ROWFERRY_CACHE_DIR.");
    }
  }

  private static Path marker(String name) {
    return root().resolve(name + ".done");
  }

  private static Path root() {
    String chosen = System.getenv("ROWFERRY_CACHE_DIR");
    if (chosen != null && !chosen.isBlank()) {
      return Path.of(chosen).toAbsolutePath();
    }
    // Under root PostgreSQL runs as another user, who cannot enter root's home.
    return Programs.runsAsRoot()
        ? Path.of("/var/cache/rowferry")
        : Path.of(System.getProperty("user.home"), ".cache", "rowferry");
  }
}
