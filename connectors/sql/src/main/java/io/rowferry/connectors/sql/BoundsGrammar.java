package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks that a chunk's predicate only compares the table's columns with literals. Such a predicate
 * cannot call a user's function, read another table or cancel the job's filter.
 */
final class BoundsGrammar {
  private static final String NUMBER = "-?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?";

  private final Pattern token;

  /**
   * Builds the grammar for one table.
   *
   * @param columns the quoted column names
   * @param terms a regular expression for the engine's literals and the keywords around them
   */
  BoundsGrammar(List<String> columns, String terms) {
    // A name followed by a parenthesis would be a function call, so it is not accepted.
    String names =
        columns.stream().map(Pattern::quote).collect(joining("|", "(?:", ")(?=[ ,)])(?! *\\()"));
    token =
        Pattern.compile(
            String.join("|", terms, "(?:AND|OR|IS|NOT|NULL)\\b", names, NUMBER, "[<>=%(), ]"),
            Pattern.DOTALL);
  }

  boolean accepts(String predicate) {
    Matcher next = token.matcher(predicate);
    int depth = 0;
    for (int at = 0; at < predicate.length(); at = next.end()) {
      if (!next.region(at, predicate.length()).lookingAt() || next.end() == at) {
        return false;
      }
      depth += predicate.charAt(at) == '(' ? 1 : predicate.charAt(at) == ')' ? -1 : 0;
      if (depth < 0) {
        return false;
      }
    }
    return depth == 0;
  }
}
