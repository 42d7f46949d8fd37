package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts the patterns of LIKE, regular expressions and JSON paths to the forms that the syntax
 * tree has. In the tree's regular expressions, a dot matches any character, and a dollar sign
 * matches only at the very end.
 */
public final class Patterns {
  /** Used where a pattern has no escape character. */
  public static final String NO_ESCAPE = "";

  /** The parts of a regular expression that POSIX, ICU and PCRE all read in the same way. */
  private static final Pattern PART =
      Pattern.compile(
          "\\[\\^?(?:\\[:(?:alnum|alpha|digit|lower|upper|space|xdigit):]|\\\\[dswnrt\\p{Punct}]|&(?!&)|-(?!-)|[^\\[\\]\\\\&-])+]"
              + "|\\\\[dswDSWnrt\\p{Punct}]|(?:[*+?]|\\{\\d{1,3}(?:,\\d{0,3})?})(?![*+?{])|\\((?:\\?[:=])?(?![?*])|[^\\[\\]\\\\{}*+?(]");

  private static final Pattern PATH_STEP =
      Pattern.compile("\\G(?:\\.([A-Za-z_]\\w*)|\\.\"([^\"\\\\]*)\"|\\[(\\d{1,9})])");

  private Patterns() {}

  /** Rewrites a LIKE pattern, so that its escape character is the backslash. */
  public static Expression like(Expression pattern, String escape) {
    if (!(pattern instanceof Literal literal) || literal.value() == null) {
      if (escape.equals(NO_ESCAPE)) {
        return Call.of(
            Operation.REPLACE, pattern.type(), pattern, Literal.of("\\"), Literal.of("\\\\"));
      }
      if (escape.equals("\\")) {
        return pattern;
      }
      throw new UnsupportedSqlException("ESCAPE with a pattern that is not a constant");
    }
    String text = literal.value();
    StringBuilder standard = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      boolean escaped = !escape.isEmpty() && text.startsWith(escape, at);
      if (escaped && ++at == text.length()) {
        throw new UnsupportedSqlException("a LIKE pattern that ends in its escape character");
      }
      char next = text.charAt(at);
      standard
          .append(next == '\\' || (escaped && (next == '%' || next == '_')) ? "\\" : "")
          .append(next);
    }
    return new Literal(standard.toString(), pattern.type());
  }

  /** Converts a pattern of wildcards and character classes in brackets to a regular expression. */
  public static String wildcards(String pattern, char anyText, char anyCharacter) {
    StringBuilder regex = new StringBuilder("^");
    for (int at = 0; at < pattern.length(); at++) {
      char next = pattern.charAt(at);
      if (next == '[') {
        String members = pattern.substring(at + 1, Math.max(at + 1, pattern.indexOf(']', at)));
        if (!members.matches("\\^?[^\\[\\\\^]+")) {
          throw new UnsupportedSqlException("the character class in the pattern '" + pattern + "'");
        }
        regex.append('[').append(members).append(']');
        at += members.length() + 1;
      } else if (next == anyText || next == anyCharacter) {
        regex.append(next == anyText ? ".*" : ".");
      } else {
        regex.append("\\.^$|?*+()]{}".indexOf(next) < 0 ? "" : "\\").append(next);
      }
    }
    return regex(regex + "$", ".", "$");
  }

  /**
   * Refuses a regular expression that engines may read differently, and replaces its dots and
   * dollar signs.
   */
  public static String regex(String pattern, String dot, String end) {
    StringBuilder rewritten = new StringBuilder();
    Matcher part = PART.matcher(pattern);
    for (int at = 0; at < pattern.length(); at = part.end()) {
      if (!part.region(at, pattern.length()).lookingAt()) {
        throw new UnsupportedSqlException(
            "the regular expression '" + pattern + "', from character " + (at + 1) + " on");
      }
      rewritten.append(
          part.group().equals(".") ? dot : part.group().equals("$") ? end : part.group());
    }
    return rewritten.toString();
  }

  /**
   * Whether a regular expression names a class of characters, whose members each engine chooses.
   */
  static boolean hasNamedClass(String pattern) {
    return Pattern.compile("\\[:|\\\\[dswDSW]").matcher(pattern).find();
  }

  /** Builds the element of a document that a path such as {@code $.a[0]} names. */
  public static Expression jsonElement(Expression document, String path) {
    List<Expression> arguments = new ArrayList<>(List.of(document));
    String steps = path.startsWith("$") ? path.substring(1) : "?";
    int end = 0;
    for (Matcher step = PATH_STEP.matcher(steps); step.find(); end = step.end()) {
      arguments.add(
          step.group(3) == null
              ? Literal.of(requireNonNullElse(step.group(1), step.group(2)))
              : Literal.of(Long.parseLong(step.group(3))));
    }
    if (end < steps.length() || steps.isEmpty()) {
      throw new UnsupportedSqlException("the JSON path " + path);
    }
    return new Call(Operation.JSON_ELEMENT, arguments, ExpressionType.of(Kind.JSON));
  }
}
