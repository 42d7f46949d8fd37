package io.rowferry.servers;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A class path, from which Java programs can be started. */
public record Jars(String classPath) {
  public static Jars ofThisJvm() {
    return new Jars(System.getProperty("java.class.path"));
  }

  /** The Kafka broker that the product carries. */
  public static Jars ofProduct(Path home) {
    return ofRole(home, "servers");
  }

  /** The jars of one of the product's roles. */
  public static Jars ofRole(Path home, String role) {
    Path lib = home.resolve("lib");
    try {
      return new Jars(
          Files.readAllLines(lib.resolve(role + ".classpath")).stream()
              .map(jar -> lib.resolve(jar).toString())
              .collect(joining(File.pathSeparator)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns a java command. The arguments are any JVM options, the main class and its arguments.
   */
  public ProcessBuilder java(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            classPath);
    command.command().addAll(List.of(arguments));
    return command;
  }
}
