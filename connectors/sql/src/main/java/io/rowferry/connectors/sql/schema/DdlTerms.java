package io.rowferry.connectors.sql.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * DDL that a server has accepted, split into its outermost terms. A term is a word, a quoted text,
 * a whole group in parentheses, or any other single character. A term beyond the end is empty.
 */
public final class DdlTerms {
  private final String sql;
  private final Syntax syntax;
  private final List<Span> spans;

  /** How an engine quotes. */
  public enum Syntax {
    /** A backslash escapes a character in a string. The text of a comment counts as SQL. */
    BACKSLASH_ESCAPES("'(?:[^'\\\\]++|\\\\.|'')*+'"),
    /** Names may also be in brackets, and comments are skipped. */
    BRACKETS_AND_COMMENTS("'(?:[^']++|'')*+'|\\[[^]]*+]|--[^\n]*+|/\\*.*?\\*/");

    private final Pattern token;

    Syntax(String quoted) {
      token =
          Pattern.compile(
              quoted + "|\"(?:[^\"]++|\"\")*+\"|`(?:[^`]++|``)*+`|[\\w$\\P{ASCII}]++|\\S",
              Pattern.DOTALL);
    }
  }

  private record Span(int start, int end) {}

  private DdlTerms(String sql, Syntax syntax, List<Span> spans) {
    this.sql = sql;
    this.syntax = syntax;
    this.spans = spans;
  }

  public static DdlTerms of(String sql, Syntax syntax) {
    List<Span> spans = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (Matcher token = syntax.token.matcher(sql); token.find(); ) {
      char first = sql.charAt(token.start());
      boolean comment = (first == '-' || first == '/') && token.end() - token.start() > 1;
      start = depth == 0 ? token.start() : start;
      depth += first == '(' ? 1 : first == ')' ? -1 : 0;
      if (depth == 0 && !comment) {
        spans.add(new Span(start, token.end()));
      }
    }
    return new DdlTerms(sql, syntax, spans);
  }

  public int size() {
    return spans.size();
  }

  public String get(int index) {
    return text(index, index + 1);
  }

  /** The text of the terms from the first index up to the second. */
  public String text(int from, int to) {
    int end = Math.min(to, size());
    return from < 0 || from >= end
        ? ""
        : sql.substring(spans.get(from).start(), spans.get(end - 1).end());
  }

  public String text() {
    return text(0, size());
  }

  /** The term together with those that follow it without a space, such as a call's arguments. */
  public String unbroken(int index) {
    int end = index + 1;
    while (end < size() && spans.get(end).start() == spans.get(end - 1).end()) {
      end++;
    }
    return text(index, end);
  }

  /** Whether these words, in any letter case, begin at the index. */
  public boolean is(int index, String... words) {
    return IntStream.range(0, words.length)
        .allMatch(offset -> get(index + offset).equalsIgnoreCase(words[offset]));
  }

  /** The index of the term after the first occurrence of these words, or -1. */
  public int after(String... words) {
    return IntStream.range(0, size())
        .filter(index -> is(index, words))
        .map(index -> index + words.length)
        .findFirst()
        .orElse(-1);
  }

  public boolean has(String... words) {
    return after(words) >= 0;
  }

  public boolean isGroup(int index) {
    return get(index).startsWith("(");
  }

  /** The index of the first group in parentheses, or -1. */
  public int firstGroup() {
    return IntStream.range(0, size()).filter(this::isGroup).findFirst().orElse(-1);
  }

  /** The terms inside the group at the index. */
  public DdlTerms inside(int index) {
    String group = get(index);
    return of(group.substring(1, group.length() - 1), syntax);
  }

  public DdlTerms from(int index) {
    return new DdlTerms(sql, syntax, spans.subList(index, size()));
  }

  /** Splits the terms at the commas. */
  public List<DdlTerms> items() {
    List<DdlTerms> items = new ArrayList<>();
    int start = 0;
    for (int index = 0; index <= size(); index++) {
      if (index == size() || is(index, ",")) {
        items.add(new DdlTerms(sql, syntax, spans.subList(start, index)));
        start = index + 1;
      }
    }
    return items;
  }

  /** The term at the index as a name, without its quotes. */
  public String name(int index) {
    String term = get(index);
    if (term.length() < 2 || "`\"'[".indexOf(term.charAt(0)) < 0) {
      return term;
    }
    String quote = term.substring(term.length() - 1);
    return term.substring(1, term.length() - 1).replace(quote + quote, quote);
  }

  /** The first name of each item in the group at the index. */
  public List<String> names(int index) {
    return inside(index).items().stream().map(item -> item.name(0)).toList();
  }
}
