package io.rowferry.connectors.change;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The little that a stream needs to see in a source's statements. */
public final class Statements {
  /** MySQL runs what a comment holds that begins with an exclamation mark, so only its marks go. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<skipped>/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:--(?=\\s)|#)[^\\n]*+|\\s+)|'(?:[^'\\\\]++|\\\\.|'')*+'|`(?<ticked>(?:[^`]++|``)*+)`|\"(?<quoted>(?:[^\"]++|\"\")*+)\"|[\\w$]++|.",
          Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

  private Statements() {}

  /** The words, names and signs, without comments and without the quotes around names. */
  public static List<String> tokens(String sql) {
    List<String> tokens = new ArrayList<>();
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      if (token.group("ticked") != null) {
        tokens.add(token.group("ticked").replace("``", "`"));
      } else if (token.group("quoted") != null) {
        tokens.add(token.group("quoted").replace("\"\"", "\""));
      } else if (token.group("skipped") == null) {
        tokens.add(token.group());
      }
    }
    // MariaDB's way to give one statement settings of its own.
    if (begins(tokens, "SET", "STATEMENT")) {
      return tokens.stream().dropWhile(token -> !token.equalsIgnoreCase("FOR")).skip(1).toList();
    }
    return tokens;
  }

  public static boolean begins(List<String> tokens, String... words) {
    return tokens.size() >= words.length
        && IntStream.range(0, words.length).allMatch(i -> words[i].equalsIgnoreCase(tokens.get(i)));
  }

  public static boolean has(List<String> tokens, String... words) {
    return IntStream.range(0, tokens.size())
        .anyMatch(i -> begins(tokens.subList(i, tokens.size()), words));
  }
}
