package io.rowferry.cli;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Explains invalid arguments. Picocli's own messages quote values, which may be passwords. */
final class ParseFailures {
  private static final Pattern FLAG_NAME = Pattern.compile("--[\\w.-]+|-\\w");
  private static final String SEE_HELP = " See --help.";

  private ParseFailures() {}

  static String explain(ParameterException failure, List<String> words, List<String> commands) {
    if (failure instanceof UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String word = unmatched.getUnmatched().get(0);
      Matcher name = FLAG_NAME.matcher(word);
      return name.lookingAt()
          ? unknownFlag(failure.getCommandLine(), name.group())
          : unexpectedArgument(word, words, commands);
    }
    if (failure instanceof MissingParameterException missing
        && missing.getMissing().get(0) instanceof OptionSpec option) {
      return "%1$s needs a value. Write one that starts with a dash as %1$s=VALUE."
          .formatted(option.longestName());
    }
    if (failure instanceof OverwrittenOptionException twice
        && twice.getOverwritten() instanceof OptionSpec option) {
      return option.longestName() + " is given twice.";
    }
    if (failure.getArgSpec() instanceof OptionSpec option) {
      return option.longestName()
          + (option.type() == boolean.class ? " takes no value." : " has a wrong value.")
          + SEE_HELP;
    }
    return "The arguments cannot be read." + SEE_HELP;
  }

  private static String unknownFlag(CommandLine parser, String name) {
    Optional<String> nearest =
        parser.getCommandSpec().optionsMap().keySet().stream()
            .filter(known -> name.length() > 2 && difference(known, name) <= 4)
            .min(Comparator.comparingInt(known -> difference(known, name)));
    return "Unknown flag "
        + name
        + "."
        + nearest.map(known -> " Did you mean " + known + "?").orElse(SEE_HELP);
  }

  /** Counts the characters of two names that lie outside their common prefix and suffix. */
  private static int difference(String one, String other) {
    int shorter = Math.min(one.length(), other.length());
    int start = 0;
    while (start < shorter && one.charAt(start) == other.charAt(start)) {
      start++;
    }
    int end = 0;
    while (start + end < shorter
        && one.charAt(one.length() - 1 - end) == other.charAt(other.length() - 1 - end)) {
      end++;
    }
    return one.length() + other.length() - 2 * (start + end);
  }

  private static String unexpectedArgument(String word, List<String> words, List<String> commands) {
    if (commands.contains(word)) {
      return "The command comes first, and once: rowferry " + word + " [FLAG]...";
    }
    if (word.equals(words.get(0)) && word.matches("[a-z-]+")) {
      return "Unknown command '"
          + word
          + "'. The commands are "
          + String.join(", ", commands)
          + "."
          + SEE_HELP;
    }
    return "Argument "
        + (words.indexOf(word) + 1)
        + " belongs to no flag. "
        + (word.matches("(?i).*\\.(ya?ml|json)")
            ? "A job file goes after --job-file."
            : "Put quotes around a value that has spaces or wildcards.");
  }
}
