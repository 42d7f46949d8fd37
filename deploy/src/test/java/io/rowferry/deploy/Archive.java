package io.rowferry.deploy;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rowferry.servers.Folders;
import io.rowferry.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The tar.gz, unpacked where anyone may read it, under a path with spaces. */
final class Archive {
  private static Path home;

  private Archive() {}

  static synchronized Path home() throws IOException {
    if (home == null) {
      Path target = Product.HOME.toAbsolutePath().getParent();
      Optional<Path> file;
      try (Stream<Path> files = Files.list(target)) {
        file = files.filter(each -> each.toString().endsWith(".tar.gz")).findFirst();
      }
      assumeTrue(file.isPresent(), "-Dquick makes no archive.");
      Path folder = Files.createDirectory(openFolder().resolve("my programs"));
      Programs.run(
          new ProcessBuilder(
              "tar",
              "-xzf",
              file.get().toString(),
              "--strip-components=1",
              "-C",
              folder.toString()));
      home = folder;
    }
    return home;
  }

  static Path openFolder() throws IOException {
    return Files.setPosixFilePermissions(
        Folders.temporary("archive"), PosixFilePermissions.fromString("rwxrwxrwx"));
  }

  /**
   * Returns a command for the archive's launcher. It runs in this folder, with a clean environment,
   * and never as root.
   */
  static ProcessBuilder command(Path folder, List<String> arguments) throws IOException {
    List<String> words = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      words.addAll(
          List.of(
              Programs.onPath("setpriv").orElseThrow().toString(),
              "--reuid",
              "10001",
              "--regid",
              "10001",
              "--clear-groups"));
    }
    words.add(home().resolve("bin/rowferry").toString());
    words.addAll(arguments);
    ProcessBuilder command = new ProcessBuilder(words).directory(folder.toFile());
    command.environment().clear();
    command
        .environment()
        .putAll(
            Map.of(
                "PATH",
                "/usr/bin:/bin",
                "JAVA_HOME",
                System.getProperty("java.home"),
                "ROWFERRY_DATA_DIR",
                folder.toString()));
    return command;
  }
}
