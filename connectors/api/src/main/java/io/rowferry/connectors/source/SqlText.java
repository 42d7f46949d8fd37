package io.rowferry.connectors.source;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Simple scans of SQL text that a user or a server wrote. This is not a parser. */
public final class SqlText {
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|`[^`]*+`|\\[[^]]*+]|--[^\n]*+|/\\*.*?\\*/|[(),]", Pattern.DOTALL);

  private SqlText() {}

  /** Splits a list at the commas that are outside quotes, comments and parentheses. */
  public static List<String> items(String list) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (Matcher token = TOKEN.matcher(list); token.find(); ) {
      char first = list.charAt(token.start());
      depth += first == '(' ? 1 : first == ')' ? -1 : 0;
      if (first == ',' && depth == 0) {
        items.add(list.substring(start, token.start()).strip());
        start = token.end();
      }
    }
    items.add(list.substring(start).strip());
    return items;
  }

  /** Returns the text from the first parenthesis that is outside quotes and comments. */
  public static String fromParenthesis(String sql) {
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      if (sql.charAt(token.start()) == '(') {
        return sql.substring(token.start());
      }
    }
    return "";
  }

  /** Finds each {@code word (...)} that is outside quotes and comments. */
  public static List<String> calls(String sql, String word) {
    Pattern before = Pattern.compile("(?i)\\b" + word + "\\s*\\z");
    List<String> calls = new ArrayList<>();
    int depth = 0;
    int start = 0;
    int after = 0;
    for (Matcher token = TOKEN.matcher(sql); token.find(); after = token.end()) {
      char first = sql.charAt(token.start());
      if (first == '('
          && (depth > 0 || before.matcher(sql).region(after, token.start()).find())
          && depth++ == 0) {
        start = token.start();
      } else if (first == ')' && depth > 0 && --depth == 0) {
        calls.add(word + " " + sql.substring(start, token.end()));
      }
    }
    return calls;
  }

  /** Removes comments, text in parentheses, and quoted text that is longer than one word. */
  public static String outermost(String sql) {
    StringBuilder kept = new StringBuilder();
    int depth = 0;
    int after = 0;
    for (Matcher token = TOKEN.matcher(sql); token.find(); after = token.end()) {
      if (depth == 0) {
        kept.append(sql, after, token.start())
            .append(token.group().matches("['\"`\\[]\\w+.") ? token.group() : " ");
      }
      char first = sql.charAt(token.start());
      depth += first == '(' ? 1 : first == ')' ? -1 : 0;
    }
    return kept.append(depth == 0 ? sql.substring(after) : "").toString();
  }

  /** Whether the text contains the name as a whole word, in any letter case. */
  public static boolean mentions(String sql, String name) {
    return Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)").matcher(sql).find();
  }

  /** Puts the user's text in parentheses. The line break ends any trailing comment in it. */
  public static String enclosed(String sql) {
    return "(" + sql.replaceFirst("[;\\s]+$", "") + "\n)";
  }
}
