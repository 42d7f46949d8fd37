package io.rowferry.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds programs and runs them to completion. */
public final class Programs {
  /** The user and group "nobody". PostgreSQL and PgBouncer refuse to run as root. */
  private static final String NOBODY = "65534";

  private Programs() {}

  public static Optional<Path> onPath(String name) {
    return Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** Returns the program's output and errors. If it fails, the exception has their last lines. */
  public static String run(ProcessBuilder command) {
    String name = command.command().get(0);
    try {
      Process process = command.redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new ServerException(name + " failed: " + tail(output));
      }
      return output;
    } catch (IOException e) {
      throw new ServerException(name + " could not be run: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServerException("Interrupted while " + name + " ran.");
    }
  }

  static String tail(String output) {
    List<String> lines = output.strip().lines().toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 8), lines.size()));
  }

  /** The start of a command that runs the program as a user other than root. */
  static List<String> unprivileged(Path program) {
    List<String> command = new ArrayList<>();
    if (runsAsRoot()) {
      command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
    }
    command.add(program.toString());
    return command;
  }

  /** Gives a folder to the user of {@link #unprivileged}. */
  static void handOver(Path folder) {
    if (runsAsRoot()) {
      run(new ProcessBuilder("chown", "-R", NOBODY + ":" + NOBODY, folder.toString()));
    }
  }

  static boolean runsAsRoot() {
    return "root".equals(System.getProperty("user.name"));
  }
}
