package io.rowferry.connectors.file;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path pattern. {@code *} and {@code ?} match characters within a name, and {@code **} matches
 * any number of folders.
 */
final class Glob {
  private static final Pattern WILDCARD = Pattern.compile("\\*\\*/|[*?]");
  private static final Pattern TOKEN = Pattern.compile("\\*\\*/|[*?]|[^*?]+");

  /**
   * Spark and Hive leave a _SUCCESS marker beside their output, and unfinished files in _temporary.
   */
  private static final Pattern HIDDEN = Pattern.compile("(^|/)(\\.|_SUCCESS$|_temporary/)");

  private final String prefix;
  private final String rest;
  private final Pattern pattern;

  private Glob(String path, int firstWildcard) {
    prefix = path.substring(0, path.lastIndexOf('/', firstWildcard) + 1);
    rest = path.substring(prefix.length());
    pattern =
        Pattern.compile(
            TOKEN
                .matcher(rest)
                .results()
                .map(
                    token ->
                        switch (token.group()) {
                          case "**/" -> "(?s:.*/)?";
                          case "*" -> "[^/]*";
                          case "?" -> "[^/]";
                          default -> Pattern.quote(token.group());
                        })
                .collect(joining()));
  }

  static Optional<Glob> in(String path) {
    Matcher wildcard = WILDCARD.matcher(path);
    return wildcard.find() ? Optional.of(new Glob(path, wildcard.start())) : Optional.empty();
  }

  /** The folder before the first wildcard, with its trailing slash. */
  String prefix() {
    return prefix;
  }

  boolean isRecursive() {
    return rest.contains("/");
  }

  boolean matches(String path) {
    String relative = path.substring(prefix.length());
    return pattern.matcher(relative).matches() && !HIDDEN.matcher(relative).find();
  }

  /** Returns the fixed prefix of the file names, or the folder's name if there is none. */
  String tableName() {
    String shared =
        FileTypes.stem(rest.substring(rest.lastIndexOf('/') + 1)).replaceFirst("[-_. ]*[*?].*", "");
    String folder = prefix.replaceFirst("/$", "").replaceFirst(".*/", "");
    return !shared.isEmpty() ? shared : !folder.isEmpty() ? folder : "files";
  }
}
