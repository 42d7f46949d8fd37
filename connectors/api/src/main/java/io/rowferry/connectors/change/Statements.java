package io.rowferry.connectors.change;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Splits a source's SQL statements into tokens, and finds words in them. */
public final class Statements {
  /** MySQL runs the contents of a comment that begins with an exclamation mark, so those stay. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<skipped>/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:--(?=\\s)|#)[^\\n]*+|\\s+)|'(?:[^'\\\\]++|\\\\.|'')*+'|`(?:[^`]++|``)*+`|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\"|[\\w$]++|.",
          Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

  private Statements() {}

  /** The words, names and symbols, without comments and without the quotes around names. */
  public static List<String> tokens(String sql) {
    return quotedTokens(sql).stream().map(Statements::unquote).toList();
  }

  /** Like {@link #tokens}, but a quoted name keeps its quotes, so it never equals a keyword. */
  public static List<String> quotedTokens(String sql) {
    List<String> tokens = new ArrayList<>();
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      if (token.group("skipped") == null) {
        tokens.add(token.group());
      }
    }
    // MariaDB's SET STATEMENT ... FOR gives one statement its own settings.
    if (begins(tokens, "SET", "STATEMENT")) {
      return tokens.stream().dropWhile(token -> !token.equalsIgnoreCase("FOR")).skip(1).toList();
    }
    return tokens;
  }

  public static String unquote(String token) {
    if (token.length() < 2 || (token.charAt(0) != '`' && token.charAt(0) != '"')) {
      return token;
    }
    String quote = token.substring(0, 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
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
