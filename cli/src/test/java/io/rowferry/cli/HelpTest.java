package io.rowferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.workflows.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

class HelpTest {
  private static final Pattern FLAG_LINE = Pattern.compile(" {2}(?:-\\w, | {4})(--[\\w-]+)");
  private static final Pattern SHELL_WORD = Pattern.compile("'([^']*)'|\\S+");

  static List<Subcommand> commands() {
    return Main.commands(new StopSignal());
  }

  static Stream<String> names() {
    return commands().stream().map(command -> command.usage().name());
  }

  @Test
  void theMainHelpHasCommandsThenExamplesThenEveryJobFlagUnderATopic() {
    String help = help("--help");

    assertThat(help.lines().filter(line -> line.matches("\\S.*:")))
        .containsExactly(
            "Commands:",
            "Examples:",
            "Source:",
            "Sink:",
            "Tables, columns and rows:",
            "Rules for types, values and names:",
            "Mode: what happens to the sink's existing rows:",
            "Consistency and recovery:",
            "Speed and load:",
            "Verification:",
            "Notification:",
            "Settings from a file:",
            "Output:");
    assertThat(help.lines()).allMatch(line -> line.length() <= 100);
  }

  @ParameterizedTest
  @CsvSource({
    "copy, --source-connect, Source",
    "copy, --source-tables, Tables",
    "copy, --sink-empty-first, Mode",
    "plan, --sink-max-connections, Speed",
    "verify, --repair, Verification",
    "migrate, --skip-verify, Verification",
    "assess, --report-dir, Output",
    "cleanup, --sink-connect, Sink",
    "submit, --job, This command",
    "submit, --jobs, Speed",
    "up, --workers, This command"
  })
  void aFlagIsListedUnderItsTopic(String command, String flag, String topic) {
    assertThat(topics(help(command, "--help")).get(flag)).startsWith(topic);
  }

  @ParameterizedTest
  @MethodSource("names")
  void everyVisibleFlagIsListedOnce(String name) {
    List<String> expected = new ArrayList<>(List.of("--json", "--verbose", "--help", "--version"));
    named(name).flags().options().stream()
        .filter(flag -> !flag.hidden())
        .map(OptionSpec::longestName)
        .forEach(expected::add);

    assertThat(topics(help(name, "--help")).keySet()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @MethodSource("names")
  void everyExampleIsShownAndIsAValidCommand(String name) {
    String examples = named(name).usage().examples();
    assertThat(help(name, "--help")).contains(examples.indent(2));
    List<String> lines =
        examples.replace("\\\n", "").lines().filter(line -> !line.startsWith("#")).toList();
    assertThat(lines).isNotEmpty();

    for (String line : lines) {
      List<String> words =
          SHELL_WORD
              .matcher(line)
              .results()
              .map(word -> word.group(1) == null ? word.group() : word.group(1))
              .dropWhile(word -> word.matches("[A-Z_]+=.*"))
              .toList();
      assertThat(words).startsWith("rowferry", name);
      ParseResult parsed =
          new CommandLine(named(name).flags())
              .setInterpolateVariables(false)
              .parseArgs(words.stream().skip(2).toArray(String[]::new));
      if (parsed.hasMatchedOption("--source-connect")) {
        Output output = new Output(System.out, System.err, false, false);
        JobFlags flags = new JobFlags(Map.of());
        Job job =
            name.matches("assess|migrate")
                ? flags.migration(parsed, output).job()
                : flags.job(parsed, output);
        assertThat(job.source().connect()).startsWith("jdbc:");
      }
    }
  }

  private static Subcommand named(String name) {
    return commands().stream()
        .filter(command -> command.usage().name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** The heading above each flag. */
  private static Map<String, String> topics(String help) {
    Map<String, String> topics = new LinkedHashMap<>();
    String heading = "";
    for (String line : help.lines().toList()) {
      heading = line.matches("\\S.*:") ? line : heading;
      Matcher flag = FLAG_LINE.matcher(line);
      if (flag.lookingAt() && !heading.equals("Examples:")) {
        assertThat(topics.put(flag.group(1), heading)).as(line).isNull();
      }
    }
    return topics;
  }

  private static String help(String... arguments) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);
    assertThat(new Dispatcher(commands(), out, out).run(arguments)).isZero();
    return text.toString(UTF_8);
  }
}
