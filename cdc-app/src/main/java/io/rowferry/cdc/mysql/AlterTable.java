package io.rowferry.cdc.mysql;

import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.rowferry.connectors.change.Statements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an ALTER TABLE did that the definitions before and after it do not show.
 *
 * @param name the tokens of the table's name; empty for any other statement
 * @param clauses the tokens of each, less the optional words COLUMN and IF EXISTS
 */
record AlterTable(List<String> name, List<List<String>> clauses) {
  static AlterTable parse(List<String> tokens) {
    List<String> rest = after(after(after(tokens, "ALTER"), "ONLINE"), "IGNORE");
    if (!Statements.begins(tokens, "ALTER") || !Statements.begins(rest, "TABLE")) {
      return new AlterTable(List.of(), List.of());
    }
    rest = after(after(rest, "TABLE"), "IF", "EXISTS");
    int length = rest.size() > 2 && rest.get(1).equals(".") ? 3 : Math.min(1, rest.size());
    List<String> name = rest.subList(0, length);
    rest = after(rest.subList(length, rest.size()), "NOWAIT");
    if (Statements.begins(rest, "WAIT") && rest.size() > 1) {
      rest = rest.subList(2, rest.size());
    }
    List<List<String>> clauses = new ArrayList<>();
    for (int i = 0, start = 0, depth = 0; i <= rest.size(); i++) {
      String token = i == rest.size() ? "," : rest.get(i);
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
      if (token.equals(",") && depth == 0 && i > start) {
        List<String> clause = new ArrayList<>(List.of(rest.get(start)));
        List<String> words = rest.subList(start + 1, i);
        // RENAME without COLUMN is of the table, or of an index.
        if (!Statements.begins(clause, "RENAME") || Statements.begins(words, "COLUMN")) {
          clause.addAll(after(after(words, "COLUMN"), "IF", "EXISTS"));
        }
        clauses.add(clause);
        start = i + 1;
      }
    }
    return new AlterTable(name, clauses);
  }

  /** Each renamed column's new name, by its old one. */
  Map<String, String> renamed(Table before, Table after) {
    Map<String, String> renamed = new HashMap<>();
    for (List<String> clause : clauses) {
      int to = placeOfNewName(clause);
      if (to > 0) {
        Column old = before.columnWithName(clause.get(1));
        Column now = after.columnWithName(clause.get(to));
        if (old != null && now != null && !old.name().equals(now.name())) {
          renamed.put(old.name(), now.name());
        }
      }
    }
    return renamed;
  }

  /**
   * Whether a column takes a name that only a later clause frees, as when two swap names. Debezium
   * applies one clause at a time, and loses a column.
   */
  boolean takesNameInUse(Table before) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(before.retrieveColumnNames());
    for (List<String> clause : clauses) {
      int to = placeOfNewName(clause);
      if (to > 0 && names.remove(clause.get(1)) && !names.add(clause.get(to))) {
        return true;
      } else if (Statements.begins(clause, "DROP") && clause.size() == 2) {
        names.remove(clause.get(1));
      }
    }
    return false;
  }

  /** Zero for a clause that names no column anew. */
  private static int placeOfNewName(List<String> clause) {
    int place =
        Statements.begins(clause, "RENAME") ? 3 : Statements.begins(clause, "CHANGE") ? 2 : 0;
    return place < clause.size() ? place : 0;
  }

  /** Whether a column was dropped and added again, or was given another expression. */
  boolean replacesValues(Table after) {
    return clauses.stream()
        .anyMatch(
            clause ->
                Statements.begins(clause, "DROP")
                    ? clause.size() == 2 && after.columnWithName(clause.get(1)) != null
                    : (Statements.begins(clause, "MODIFY") || Statements.begins(clause, "CHANGE"))
                        && Statements.has(clause, "AS", "("));
  }

  private static List<String> after(List<String> tokens, String... words) {
    return Statements.begins(tokens, words) ? tokens.subList(words.length, tokens.size()) : tokens;
  }
}
