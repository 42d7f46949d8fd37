package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL in which each string and each quoted name has been replaced by a numbered placeholder. The
 * parser and the stores' rewrites therefore never meet an engine's quoting, or a keyword inside a
 * user's text.
 */
public final class MaskedSql {
  private static final Pattern PLACEHOLDER = Pattern.compile("'s(\\d+)'|\"n(\\d+)\"");

  private static final Pattern TRUTH_TEST = Pattern.compile(" (is (not )?(true|false))\\b");

  private final List<String> values = new ArrayList<>();
  private final Set<String> doubleQuoted = new HashSet<>();
  private String text;

  /** How an engine quotes strings and names. */
  public enum Quoting {
    STANDARD("'(?:[^']++|'')*+'", "|--[^\n]*+"),
    /**
     * Backslashes escape inside strings, names may be in backticks, and two minus signs start no
     * comment.
     */
    BACKSLASHES("'(?:[^'\\\\]++|''|\\\\.)*+'", "|`(?:[^`]++|``)*+`"),
    /** Names may be in brackets or backticks. */
    BRACKETS("'(?:[^']++|'')*+'", "|`(?:[^`]++|``)*+`|\\[(?:[^\\]]++|]])*+]|--[^\n]*+");

    private final Pattern token;

    /** {@code more} has the further quoted names and comments. */
    Quoting(String string, String more) {
      token =
          Pattern.compile(
              string + "|\"(?:[^\"]++|\"\")*+\"" + more + "|/\\*.*?\\*/", Pattern.DOTALL);
    }
  }

  MaskedSql(String sql, Quoting quoting) {
    text = quoting.token.matcher(sql).replaceAll(token -> mask(token.group(), quoting)).strip();
  }

  /** Replaces each match of a pattern, in any letter case. {@code $1} is the first group. */
  public void replace(String pattern, String replacement) {
    text = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).matcher(text).replaceAll(replacement);
  }

  public void replace(String pattern, Function<MatchResult, String> replacement) {
    text =
        Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
            .matcher(text)
            .replaceAll(match -> Matcher.quoteReplacement(replacement.apply(match)));
  }

  /**
   * Rewrites {@code x in (select ...) is false}, which MySQL prints for NOT IN and the parser
   * cannot read. The test becomes a function around the subquery.
   */
  public void encloseTestedSubqueries() {
    for (int start = text.lastIndexOf(" in (select");
        start >= 0;
        start = text.lastIndexOf(" in (select", start - 1)) {
      int open = start + " in ".length();
      int end = open;
      int depth = 0;
      do {
        depth += text.charAt(end) == '(' ? 1 : text.charAt(end) == ')' ? -1 : 0;
        end++;
      } while (depth > 0 && end < text.length());
      Matcher test = TRUTH_TEST.matcher(text).region(end, text.length());
      if (test.lookingAt()) {
        text =
            text.substring(0, open)
                + name(test.group(1))
                + "("
                + text.substring(open, end)
                + ")"
                + text.substring(test.end());
      }
    }
  }

  /** Returns a new placeholder for a string. */
  public String string(String value) {
    values.add(value);
    return "'s" + (values.size() - 1) + "'";
  }

  /** Returns a new placeholder for a name. */
  public String name(String value) {
    values.add(value);
    return "\"n" + (values.size() - 1) + '"';
  }

  /** Replaces the placeholders in a piece of the text by their values, without quotes. */
  public String unmask(String piece) {
    return PLACEHOLDER.matcher(piece).replaceAll(match -> Matcher.quoteReplacement(value(match)));
  }

  String text() {
    return text;
  }

  boolean wasDoubleQuoted(String placeholder) {
    return doubleQuoted.contains(placeholder);
  }

  /** Writes a piece of the text with the quotes of standard SQL. */
  String standard(String piece) {
    return PLACEHOLDER
        .matcher(piece)
        .replaceAll(
            match -> {
              String quote = match.group().substring(0, 1);
              return Matcher.quoteReplacement(
                  quote + value(match).replace(quote, quote + quote) + quote);
            });
  }

  private String value(MatchResult placeholder) {
    return values.get(
        Integer.parseInt(requireNonNullElse(placeholder.group(1), placeholder.group(2))));
  }

  private String mask(String token, Quoting quoting) {
    char first = token.charAt(0);
    if (first == '-' || first == '/') {
      return " ";
    }
    String close = token.substring(token.length() - 1);
    String inner = token.substring(1, token.length() - 1);
    if (first == '\'') {
      return string(quoting == Quoting.BACKSLASHES ? unescape(inner) : inner.replace("''", "'"));
    }
    String placeholder = name(inner.replace(close + close, close));
    if (first == '"') {
      doubleQuoted.add(placeholder);
    }
    return placeholder;
  }

  private static String unescape(String inner) {
    StringBuilder value = new StringBuilder();
    for (int at = 0; at < inner.length(); at++) {
      char next = inner.charAt(at);
      if (next == '\'') {
        at++;
      } else if (next == '\\') {
        next = inner.charAt(++at);
        int control = "0bnrtZ".indexOf(next);
        if (control >= 0) {
          next = "\0\b\n\r\t\032".charAt(control);
        } else if (next == '%' || next == '_') {
          value.append('\\');
        }
      }
      value.append(next);
    }
    return value.toString();
  }
}
