package io.rowferry.deploy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The packaged product, run as a user runs it. */
public final class Product {
  public static final Path HOME = Path.of(System.getProperty("rowferry.home", "target/rowferry"));

  private Product() {}

  /** How a command ended. */
  public record Outcome(int exitCode, String out, String err) {}

  /** {@code bin/rowferry} with these arguments, and its state in this folder. */
  public static ProcessBuilder command(Path dataDirectory, String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(HOME.resolve("bin/rowferry").toAbsolutePath().toString());
    command.command().addAll(List.of(arguments));
    Map<String, String> environment = command.environment();
    environment
        .keySet()
        .removeIf(name -> name.startsWith("TEMPORAL_") || name.matches("ROWFERRY_(?!CACHE).*"));
    environment.put("ROWFERRY_DATA_DIR", dataDirectory.toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("TZ", "America/St_Johns");
    return command;
  }

  /** Runs a command, which must finish within five minutes. */
  public static Outcome run(ProcessBuilder command) throws IOException, InterruptedException {
    Path out = Files.createTempFile("rowferry", ".out");
    Path err = Files.createTempFile("rowferry", ".err");
    Process process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      if (!process.waitFor(5, TimeUnit.MINUTES)) {
        throw new AssertionError("Still running: " + Files.readString(err));
      }
      return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
