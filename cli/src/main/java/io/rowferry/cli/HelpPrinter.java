package io.rowferry.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.PrintStream;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Prints a command's help: its examples, and then its flags grouped by topic. */
final class HelpPrinter {
  /** In the order of the help. A flag belongs to the last topic whose pattern matches its name. */
  private enum Topic {
    COMMAND("This command", ".*"),
    SOURCE("Source", "source-.*"),
    SINK("Sink", "sink-.*"),
    TABLES(
        "Tables, columns and rows",
        "table|transform|hash-key|max-rejects|source-(tables?|exclude|columns|where|query)|sink-(table|schema|columns|where|auto-create|add-columns)"),
    RULES(
        "Rules for types, values and names",
        "type-override|zero-dates-to-null|strip-nuls|(keep|fold)-names"),
    MODE(
        "Mode: what happens to the sink's existing rows",
        "mode|key-columns|incremental-.*|sink-(staging-.*|disable-truncate|empty-first)"),
    CONSISTENCY(
        "Consistency and recovery",
        "resume|restart|allow-(inconsistent|new-run)|(require|source)-snapshot"),
    SPEED(
        "Speed and load",
        "jobs|chunk-rows|fetch-size|bandwidth-.*|shared-paths|.*-(max-connections|split-column|disable-index)"),
    VERIFICATION("Verification", "verify|skip-verify|repair"),
    NOTIFICATION("Notification", "webhook-.*"),
    FILES("Settings from a file", "(job|options)-file"),
    OUTPUT("Output", "report-dir|json|verbose|help|version");

    private final String title;
    private final String pattern;

    Topic(String title, String names) {
      this.title = title;
      this.pattern = "--(" + names + ")";
    }

    static Topic of(OptionSpec flag) {
      return Stream.of(values())
          .filter(topic -> flag.longestName().matches(topic.pattern))
          .reduce(COMMAND, (earlier, later) -> later);
    }
  }

  private HelpPrinter() {}

  static void print(CommandLine parser, String examples, PrintStream out) {
    parser.getCommandSpec().usageMessage().sortOptions(false).width(100).longOptionsMaxWidth(36);
    parser
        .getHelpSectionMap()
        .put(
            UsageMessageSpec.SECTION_KEY_OPTION_LIST,
            help -> "\nExamples:\n" + examples.indent(2) + flags(help));
    parser.usage(out);
  }

  private static String flags(Help help) {
    return help.commandSpec().options().stream()
        .filter(flag -> !flag.hidden())
        .collect(groupingBy(Topic::of, TreeMap::new, toList()))
        .entrySet()
        .stream()
        .map(
            group ->
                "\n"
                    + group.getKey().title
                    + ":\n"
                    + help.optionListExcludingGroups(group.getValue()))
        .collect(joining());
  }
}
