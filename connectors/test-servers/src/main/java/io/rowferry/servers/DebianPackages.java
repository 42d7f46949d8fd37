package io.rowferry.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Unpacks the system's own packages into a folder. That needs no root, starts no service, and puts
 * nothing on the PATH that could be taken for another server's program.
 */
final class DebianPackages {
  private static final String LAUNCHER =
      """
      #!/bin/sh
      root=$(dirname "$0")/../root
      for folder in "$root"/usr/lib/*-linux-gnu* "$root"/lib/*-linux-gnu*; do
        export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
      done
      exec "$root/%s" "$@"
      """;

  private DebianPackages() {}

  /** The files go into {@code root}, and a launcher for each program into {@code bin}. */
  static void unpack(List<String> packages, Path prefix) {
    System.err.println(
        "Unpacking the system's " + String.join(" and ", packages) + " into " + prefix);
    Path apt = prefix.resolve("apt");
    Path root = prefix.resolve("root");
    try {
      for (Path folder :
          List.of(
              apt.resolve("lists/partial"),
              apt.resolve("archives/partial"),
              prefix.resolve("bin"))) {
        Files.createDirectories(folder);
      }
      aptGet(apt, List.of("update"));
      aptGet(
          apt,
          Stream.concat(
                  Stream.of("install", "--download-only", "--reinstall", "--no-install-recommends"),
                  packages.stream())
              .toList());
      for (Path file : list(apt.resolve("archives"))) {
        if (file.toString().endsWith(".deb")) {
          Programs.run(new ProcessBuilder("dpkg-deb", "-x", file.toString(), root.toString()));
        }
      }
      for (String folder : List.of("usr/bin", "usr/sbin")) {
        for (Path program : list(Files.createDirectories(root.resolve(folder)))) {
          Path launcher = prefix.resolve("bin").resolve(program.getFileName());
          Files.writeString(launcher, LAUNCHER.formatted(root.relativize(program)));
          Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
      }
    } catch (IOException e) {
      throw new ServerException("Cannot write to " + prefix + ": " + e.getMessage());
    }
    Folders.delete(apt);
  }

  private static void aptGet(Path state, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of("apt-get", "-q", "-y"));
    Stream.of(
            "Dir::State::Lists=" + state.resolve("lists"),
            "Dir::Cache=" + state,
            "Debug::NoLocking=1")
        .forEach(setting -> command.addAll(List.of("-o", setting)));
    command.addAll(arguments);
    Programs.run(new ProcessBuilder(command));
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
