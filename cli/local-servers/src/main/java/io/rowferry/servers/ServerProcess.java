package io.rowferry.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's process. It ends when this JVM does, however that happens. */
public final class ServerProcess {
  private static final Duration LONGEST_START = Duration.ofMinutes(3);

  /**
   * A script that stops the server when its input closes. That also happens after kill -9 of this
   * JVM, when no shutdown hook runs.
   */
  private static final String WATCHDOG =
      """
      trap '' INT TERM HUP
      read -r line
      kill -s "$2" "$1"
      tries=0
      while kill -0 "$1" && [ $((tries += 1)) -le 60 ]; do sleep 0.5; done
      [ "$tries" -le 60 ] || kill -s KILL "$1"
      [ -z "$3" ] || rm -rf "$3"
      """;

  private final String name;
  private final Path log;
  private final String stopSignal;
  private final Process process;
  private final Process watchdog;

  /**
   * Starts the command, with its output, and errors that are not redirected, appended to the log.
   *
   * @param stopSignal the signal that ends it, such as TERM
   * @param scratch a folder to delete if this JVM ends while the server runs
   */
  public ServerProcess(
      String name, ProcessBuilder command, Path log, String stopSignal, @Nullable Path scratch) {
    this.name = name;
    this.log = log;
    this.stopSignal = stopSignal;
    try {
      process =
          command
              .command(inOwnSession(command.command()))
              .redirectErrorStream(command.redirectError().equals(Redirect.PIPE))
              .redirectOutput(Redirect.appendTo(log.toFile()))
              .start();
      String folder = scratch == null ? "" : scratch.toString();
      List<String> watch =
          List.of("/bin/sh", "-c", WATCHDOG, "watchdog", "" + process.pid(), stopSignal, folder);
      watchdog =
          new ProcessBuilder(inOwnSession(watch))
              .redirectErrorStream(true)
              .redirectOutput(Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      throw new ServerException(name + " could not be started: " + e.getMessage());
    }
    var unused = process.onExit().thenRun(this::dismissWatchdog);
  }

  /**
   * A separate session keeps Ctrl-C from reaching all servers at once, so they can be stopped in
   * order.
   */
  private static List<String> inOwnSession(List<String> command) {
    return Stream.concat(Programs.onPath("setsid").map(Path::toString).stream(), command.stream())
        .toList();
  }

  private void dismissWatchdog() {
    watchdog.toHandle().destroyForcibly();
  }

  /** Waits until the check holds. Throws with the end of the log if the server stops first. */
  public void awaitReady(BooleanSupplier ready) {
    long deadline = System.nanoTime() + LONGEST_START.toNanos();
    while (!ready.getAsBoolean()) {
      if (!process.isAlive() || System.nanoTime() - deadline > 0) {
        kill();
        throw new ServerException(name + " did not start. " + log + " ends:\n" + endOfLog());
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  public Path log() {
    return log;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Sends a signal, such as STOP or CONT, unless the process has ended. */
  public void signal(String signal) {
    if (process.isAlive()) {
      Programs.run(
          new ProcessBuilder("/bin/sh", "-c", "kill -s \"$0\" \"$1\" || :", signal, "" + pid()));
    }
  }

  /** Asks the server to stop, and kills it if it takes longer than this. */
  public void stop(Duration patience) {
    signal(stopSignal);
    try {
      process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    kill();
  }

  /** Ends the server and its children with no chance to clean up. */
  public void kill() {
    List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    dismissWatchdog();
  }

  private String endOfLog() {
    try {
      return Programs.tail(new String(Files.readAllBytes(log), UTF_8));
    } catch (IOException e) {
      return "(unreadable)";
    }
  }
}
