package io.rowferry.connectors.mysql.log;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A cursor over the quoted tokens of a DDL statement. The server has checked their syntax. */
final class DdlTokens {
  private static final Pattern NOT_A_COLUMN =
      Pattern.compile(
          "(?is)(INDEX|KEY|PRIMARY|UNIQUE|FULLTEXT|SPATIAL|CONSTRAINT|FOREIGN|CHECK|PARTITION|PERIOD (FOR|IF)|SYSTEM VERSIONING|VECTOR (INDEX|KEY)) .*");

  private List<String> rest;

  DdlTokens(List<String> tokens) {
    rest = tokens;
  }

  List<String> rest() {
    return rest;
  }

  /** Moves past these words if they come next, and says whether they did. */
  @CanIgnoreReturnValue
  boolean skip(String... words) {
    boolean found = Statements.begins(rest, words);
    if (found) {
      rest = rest.subList(words.length, rest.size());
    }
    return found;
  }

  /** Empty at the statement's end. */
  @CanIgnoreReturnValue
  String name() {
    String name = rest.isEmpty() ? "" : rest.get(0);
    skip(name);
    return Statements.unquote(name);
  }

  /** Also moves past MariaDB's lock timeout, which may follow a table's name. */
  TableName table(String database) {
    String first = name();
    TableName table = skip(".") ? new TableName(first, name()) : new TableName(database, first);
    if (!skip("NOWAIT") && skip("WAIT")) {
      name();
    }
    return table;
  }

  /** Whether a column's name comes next, and not a key, a constraint or a partition. */
  boolean atColumn() {
    return !NOT_A_COLUMN
        .matcher(String.join(" ", rest.subList(0, Math.min(2, rest.size()))) + " ")
        .matches();
  }

  /** The items of the list in parentheses that comes next. Empty if there is none. */
  List<List<String>> group() {
    return skip("(") ? items() : List.of();
  }

  /** The comma-separated items up to the closing parenthesis or the statement's end. */
  List<List<String>> items() {
    List<List<String>> items = new ArrayList<>();
    int start = 0;
    int end = 0;
    for (int depth = 0; end < rest.size() && (depth > 0 || !rest.get(end).equals(")")); end++) {
      depth += nesting(rest.get(end));
      if (depth == 0 && rest.get(end).equals(",")) {
        items.add(rest.subList(start, end));
        start = end + 1;
      }
    }
    items.add(rest.subList(start, end));
    rest = rest.subList(Math.min(end + 1, rest.size()), rest.size());
    return items;
  }

  /** The remaining tokens. Of each part in parentheses, only the opening one stays. */
  List<String> outsideParentheses() {
    List<String> outside = new ArrayList<>();
    int depth = 0;
    for (String token : rest) {
      if (depth == 0) {
        outside.add(token);
      }
      depth += nesting(token);
    }
    return outside;
  }

  private static int nesting(String token) {
    return token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
  }
}
