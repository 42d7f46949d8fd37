package io.rowferry.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.deploy.Product;
import io.rowferry.manual.Page.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A reader's terminal: Bash in an empty folder, with the product on the PATH. */
final class Shell {
  private static final String END_OF_STEP = "--- end of step ---";

  private final Path folder;
  private final Map<String, String> variables = new HashMap<>();
  private String path = Product.HOME.toAbsolutePath().resolve("bin") + ":" + System.getenv("PATH");

  Shell(Path folder) {
    this.folder = folder;
  }

  Shell export(String name, Object value) {
    variables.put(name, value.toString());
    return this;
  }

  Shell withProgram(Path program) {
    path = program.getParent() + ":" + path;
    return this;
  }

  /**
   * Runs the pages' commands in one shell. Each must succeed, and print the lines that its page
   * shows.
   */
  void follow(Page... pages) throws IOException, InterruptedException {
    List<Step> steps = Stream.of(pages).flatMap(page -> page.steps().stream()).toList();
    StringBuilder script = new StringBuilder("trap 'kill -9 $(jobs -p) 2> /dev/null || :' EXIT\n");
    steps.forEach(step -> script.append(step.commands() + "echo '" + END_OF_STEP + "'\n"));
    Path log = Files.createTempFile(folder, "output", ".log");
    Process shell = start(script.toString(), log);
    boolean ended;
    try {
      ended = shell.waitFor(5, TimeUnit.MINUTES);
    } finally {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly();
    }
    String output = Files.readString(log);
    System.out.println(output);
    assertThat(ended && shell.exitValue() == 0).as(output).isTrue();
    String[] outputs = output.split(END_OF_STEP + "\n", -1);
    for (int step = 0; step < steps.size(); step++) {
      List<String> shown = comparableLines(steps.get(step).shownOutput());
      if (!shown.isEmpty()) {
        assertThat(comparableLines(outputs[step]))
            .as(steps.get(step).commands())
            .containsSubsequence(shown);
      }
    }
  }

  /** Leaves the commands running. Their output goes to the log. */
  Process start(String commands, Path log) throws IOException {
    Path script = Files.writeString(Files.createTempFile(folder, "commands", ".sh"), commands);
    ProcessBuilder shell = Product.command(folder.resolve("data")).directory(folder.toFile());
    shell.environment().keySet().removeIf(name -> name.startsWith("PG"));
    shell.environment().putAll(variables);
    shell.environment().put("PATH", path);
    // These processes live too briefly to repay the optimising compiler.
    shell.environment().put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
    Process process =
        shell
            .command("bash", "-e", "-o", "pipefail", script.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    process.getOutputStream().close();
    return process;
  }

  /** Hides what differs from run to run. A page writes "..." where it leaves lines out. */
  private static List<String> comparableLines(String output) {
    return output
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.equals("..."))
        .map(line -> line.replaceAll("\\b(\\d+ min )?[\\d.]+ (s|ms|min)\\b", "TIME"))
        .map(line -> line.replaceAll("\\([\\d.]+ [kM]?B\\)", "SIZE"))
        .map(line -> line.replaceAll("\\d+ finished chunks?", "SOME CHUNKS"))
        .toList();
  }
}
