package io.rowferry.connectors.mysql.migration;

import io.rowferry.connectors.change.Statements;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A statement that patterns can search without matching inside its strings, quoted names and
 * comments. Patterns see underscores between the quotes, and spaces in place of a comment. What
 * they match is returned from the real text.
 */
final class MaskedDdl {
  /** Matches a name, quoted or not. */
  static final String NAME = "(?:`_*+`|\"_*+\"|[\\w$\\x{80}-\\x{FFFF}]++)";

  /** A comment with a version number holds SQL, so it stays visible. */
  private static final String NAMES_AND_COMMENTS =
      "`(?:[^`]++|``)*+`|/\\*(?!M?!).*?\\*/|(?:--(?=\\s)|#)[^\\n]*+";

  private static final Pattern WITH_ESCAPES =
      Pattern.compile(
          "'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\"|" + NAMES_AND_COMMENTS,
          Pattern.DOTALL);
  private static final Pattern WITHOUT_ESCAPES =
      Pattern.compile(
          "'(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")*+\"|" + NAMES_AND_COMMENTS, Pattern.DOTALL);
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private final String text;
  private final String mask;
  private final boolean escapes;

  /** One match of a pattern. */
  record Match(String text, MatchResult result) {
    /** Empty for a group that took no part in the match. */
    String group(int number) {
      return result.start(number) < 0
          ? ""
          : text.substring(result.start(number), result.end(number));
    }

    String name(int number) {
      return Statements.unquote(group(number));
    }
  }

  MaskedDdl(String text) {
    this(text, true);
  }

  /** {@code escapes} is false for text that was written with NO_BACKSLASH_ESCAPES. */
  MaskedDdl(String text, boolean escapes) {
    this.text = text;
    this.escapes = escapes;
    char[] masked = text.toCharArray();
    for (Matcher token = (escapes ? WITH_ESCAPES : WITHOUT_ESCAPES).matcher(text); token.find(); ) {
      if ("'\"`".indexOf(masked[token.start()]) >= 0) {
        Arrays.fill(masked, token.start() + 1, token.end() - 1, '_');
      } else {
        Arrays.fill(masked, token.start(), token.end(), ' ');
      }
    }
    mask = new String(masked);
  }

  String text() {
    return text;
  }

  boolean has(String pattern) {
    return matcher(pattern).find();
  }

  Optional<Match> first(String pattern) {
    return all(pattern).findFirst();
  }

  Stream<Match> all(String pattern) {
    return matcher(pattern).results().map(result -> new Match(text, result));
  }

  MaskedDdl replace(String pattern, Function<Match, String> replacement) {
    StringBuilder changed = new StringBuilder();
    int after = 0;
    for (Match match : all(pattern).toList()) {
      changed.append(text, after, match.result().start()).append(replacement.apply(match));
      after = match.result().end();
    }
    return after == 0
        ? this
        : new MaskedDdl(changed.append(text, after, text.length()).toString(), escapes);
  }

  MaskedDdl remove(String pattern) {
    return replace(pattern, match -> "");
  }

  /** The position after the parenthesis that closes the one at {@code open}. */
  int endOfParentheses(int open) {
    int at = open;
    for (int depth = nesting(at++); depth > 0; at++) {
      depth += nesting(at);
    }
    return at;
  }

  /** The comma-separated items inside the parentheses that begin at {@code open}. */
  List<MaskedDdl> items(int open) {
    List<MaskedDdl> items = new ArrayList<>();
    int start = open + 1;
    for (int at = start, depth = 1; depth > 0; at++) {
      depth += nesting(at);
      if (depth == 0 || (depth == 1 && mask.charAt(at) == ',')) {
        items.add(new MaskedDdl(text.substring(start, at).strip(), escapes));
        start = at + 1;
      }
    }
    return items;
  }

  private int nesting(int at) {
    return mask.charAt(at) == '(' ? 1 : mask.charAt(at) == ')' ? -1 : 0;
  }

  /** The patterns are constants of this package, so there are few to keep. */
  private Matcher matcher(String pattern) {
    return PATTERNS
        .computeIfAbsent(
            pattern, absent -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.DOTALL))
        .matcher(mask);
  }
}
