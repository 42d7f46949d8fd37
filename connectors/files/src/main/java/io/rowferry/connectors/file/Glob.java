package io.rowferry.connectors.file;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path in which {@code *} and {@code ?} stand for characters of a name, and {@code **} for
 * folders.
 */
final class Glob {
  private static final Pattern WILDCARD = Pattern.compile("\\*\\*/|[*?]");
  private static final Pattern PIECE = Pattern.compile("\\*\\*/|[*?]|[^*?]+");

  /** Spark and Hive leave a marker beside their files, and unfinished ones in a folder. */
  private static final Pattern HIDDEN = Pattern.compile("(^|/)(\\.|_SUCCESS$|_temporary/)");

  private final String prefix;
  private final String rest;
  private final Pattern pattern;

  private Glob(String path, int firstWildcard) {
    prefix = path.substring(0, path.lastIndexOf('/', firstWildcard) + 1);
    rest = path.substring(prefix.length());
    pattern =
        Pattern.compile(
            PIECE
                .matcher(rest)
                .results()
                .map(
                    piece ->
                        switch (piece.group()) {
                          case "**/" -> "(?s:.*/)?";
                          case "*" -> "[^/]*";
                          case "?" -> "[^/]";
                          default -> Pattern.quote(piece.group());
                        })
                .collect(joining()));
  }

  static Optional<Glob> in(String path) {
    Matcher wildcard = WILDCARD.matcher(path);
    return wildcard.find() ? Optional.of(new Glob(path, wildcard.start())) : Optional.empty();
  }

  /** The folder before the first wildcard, with its closing slash. */
  String prefix() {
    return prefix;
  }

  boolean isDeep() {
    return rest.contains("/");
  }

  boolean matches(String path) {
    String below = path.substring(prefix.length());
    return pattern.matcher(below).matches() && !HIDDEN.matcher(below).find();
  }

  /** What all the files' names begin with; failing that, the folder's name. */
  String tableName() {
    String shared =
        FileTypes.stem(rest.substring(rest.lastIndexOf('/') + 1)).replaceFirst("[-_. ]*[*?].*", "");
    String folder = prefix.replaceFirst("/$", "").replaceFirst(".*/", "");
    return !shared.isEmpty() ? shared : !folder.isEmpty() ? folder : "files";
  }
}
