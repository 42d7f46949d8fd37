package io.rowferry.connectors.oracle.log;

import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the effects of an ALTER TABLE that the table's new definition does not show. */
final class OracleStatements {
  private static final Pattern MOVES_ROWS =
      Pattern.compile("(?is).* (TRUNCATE|DROP|EXCHANGE) (SUB)?PARTITIONS? .*|.* INCLUDING ROWS .*");
  private static final Pattern RENAME =
      Pattern.compile(
          "(?i)\\sRENAME\\s+COLUMN\\s+(\"[^\"]+\"|[^\\s\"]+)\\s+TO\\s+(\"[^\"]+\"|[^\\s\";]+)");

  private OracleStatements() {}

  static boolean movesRows(String statement) {
    return MOVES_ROWS.matcher(String.join(" ", Statements.tokens(statement))).matches();
  }

  /** The session's schema is not known, so a name without one is taken for a table of any. */
  static boolean exchangesWith(String statement, TableName table) {
    List<String> tokens = Statements.tokens(statement);
    return Statements.has(tokens, "EXCHANGE")
        && (Statements.has(tokens, "WITH", "TABLE", table.name())
            || Statements.has(tokens, "WITH", "TABLE", table.schema(), ".", table.name()));
  }

  /** A renamed column's new name, by its old one. */
  static Map<String, String> renamed(String statement) {
    return RENAME
        .matcher(statement)
        .results()
        .findFirst()
        .map(clause -> Map.of(name(clause.group(1)), name(clause.group(2))))
        .orElse(Map.of());
  }

  private static String name(String written) {
    return written.startsWith("\"") ? written.replace("\"", "") : written.toUpperCase(Locale.ROOT);
  }
}
