package io.rowferry.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.command.Subcommand.Usage;
import io.rowferry.servers.ServerException;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.run.StepFailure;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Runs the subcommand that the first argument names. Only that one's flags are built. */
record Dispatcher(List<Subcommand> commands, PrintStream out, PrintStream err) {
  private static final String COMPLETION = "completion";

  private static final char UNDECODED = '\uFFFD';

  /** Commands that are not a {@link Subcommand}. The launcher script starts the first two. */
  private static final List<Usage> OTHERS =
      List.of(
          new Usage("move-store", "Move the API's metadata store from SQLite into PostgreSQL.", ""),
          new Usage(
              "benchmark", "Compare Rowferry's speed with that of the databases' own tools.", ""),
          new Usage(
              COMPLETION, "Print a script that completes commands and flags in Bash and Zsh.", ""));

  int run(String... arguments) {
    List<String> words = List.of(arguments);
    boolean asksForHelp = words.contains("--help") || words.contains("-h");
    if (words.indexOf(COMPLETION) == 0 && !asksForHelp) {
      CommandLine all = parser(commands.get(0), false);
      commands.forEach(command -> all.addSubcommand(command.usage().name(), parser(command, true)));
      OTHERS.forEach(other -> all.addSubcommand(other.name(), CommandSpec.create()));
      out.print(AutoComplete.bash("rowferry", all));
      return 0;
    }
    Optional<Subcommand> named =
        commands.stream()
            .filter(command -> !words.isEmpty() && command.usage().name().equals(words.get(0)))
            .findFirst();
    Subcommand command = named.orElse(commands.get(0));
    List<String> flags = words.subList(named.isPresent() ? 1 : 0, words.size());
    CommandLine parser = parser(command, named.isPresent());
    Output output = new Output(out, err, flags.contains("--json"), false);
    try {
      if (words.isEmpty()) {
        HelpPrinter.print(parser, command.usage().examples(), err);
        return 1;
      }
      if (words.stream().anyMatch(word -> word.indexOf(UNDECODED) >= 0)) {
        throw new CommandFailure(
            "An argument is not valid in this locale's encoding. Set LC_ALL=C.UTF-8, or use --job-file.");
      }
      ParseResult parsed =
          parser.setUnmatchedArgumentsAllowed(asksForHelp).parseArgs(flags.toArray(String[]::new));
      output =
          new Output(
              out,
              err,
              parsed.matchedOptionValue("--json", false),
              parsed.matchedOptionValue("--verbose", false));
      if (parsed.isUsageHelpRequested()) {
        HelpPrinter.print(parser, command.usage().examples(), out);
        return 0;
      }
      if (parsed.isVersionHelpRequested()) {
        String version = Dispatcher.class.getPackage().getImplementationVersion();
        out.println("rowferry " + requireNonNullElse(version, "(not packaged)"));
        return 0;
      }
      if (output.isVerbose()) {
        System.setProperty("org.slf4j.simpleLogger.log.io.rowferry", "debug");
      }
      return command.run(parsed, output);
    } catch (ParameterException failure) {
      output.failure(ParseFailures.explain(failure, words, usages().map(Usage::name).toList()));
    } catch (CommandFailure failure) {
      output.failure(failure);
    } catch (StepFailure | ServerException | InvalidJobException failure) {
      output.failure(requireNonNull(failure.getMessage()));
    } catch (RuntimeException | OutOfMemoryError failure) {
      output.unexpected(failure);
    }
    return 1;
  }

  private CommandLine parser(Subcommand command, boolean named) {
    CommandSpec spec = command.flags();
    spec.name(named ? "rowferry " + command.usage().name() : "rowferry");
    spec.addOption(flag("Print the result, or the failure, as JSON.", "--json").build());
    spec.addOption(flag("Print more detail about each step.", "-v", "--verbose").build());
    spec.addOption(flag("Print this help.", "-h", "--help").usageHelp(true).build());
    spec.addOption(flag("Print the version.", "--version").versionHelp(true).build());
    spec.usageMessage()
        .customSynopsis(named ? spec.name() + " [FLAG]..." : "rowferry [COMMAND] [FLAG]...")
        .description(named ? command.usage().summary() : overview());
    // Take arguments literally: a password may start with @, and the engine resolves ${NAME}
    // itself.
    return new CommandLine(spec).setExpandAtFiles(false).setInterpolateVariables(false);
  }

  private String overview() {
    return usages()
        .map(usage -> "  %-11s%s".formatted(usage.name(), usage.summary()))
        .collect(
            joining(
                "%n",
                "Copies tables between databases.%n%nCommands:%n",
                "%n%nEach command has its own --help. The examples and flags below are those of copy."));
  }

  private Stream<Usage> usages() {
    return Stream.concat(commands.stream().map(Subcommand::usage), OTHERS.stream());
  }

  private static OptionSpec.Builder flag(String help, String... names) {
    return OptionSpec.builder(names).type(boolean.class).description(help);
  }
}
