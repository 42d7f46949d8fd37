package io.rowferry.activities.match;

import io.rowferry.activities.value.ValueCleaner;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Changes a date column's SQL definition for a job that turns zero dates into NULL. */
public final class NullableDates {
  /** What a report says about such a column. */
  public static final String DIFFERENCE = "It allows NULL, which takes the place of zero dates.";

  /** A quoted text or name is matched as a whole, so that nothing inside it is changed. */
  private static final Pattern CLAUSE =
      Pattern.compile(
          "NOT NULL|DEFAULT '(?<value>[^']*+)'|'(?:[^'\\\\]++|\\\\.)*+'|\"[^\"]*+\"|`[^`]*+`");

  private NullableDates() {}

  /** Replaces NOT NULL with NULL, and a zero date in the default with NULL. */
  public static String define(String definition) {
    Matcher clause = CLAUSE.matcher(definition);
    StringBuilder changed = new StringBuilder();
    while (clause.find()) {
      String value = clause.group("value");
      if (value != null && ValueCleaner.isZeroDate(value)) {
        clause.appendReplacement(changed, "DEFAULT NULL");
      } else if (clause.group().equals("NOT NULL")
          && !definition.startsWith("IS ", clause.start() - 3)) {
        clause.appendReplacement(changed, "NULL");
      }
    }
    return clause.appendTail(changed).toString();
  }

  /** Whether the rules let {@link #define} change this column's definition. */
  public static boolean applies(ColumnRules rules, Column column, List<String> primaryKey) {
    return rules.gainsNulls(column.withNullable(false), column.type(), primaryKey);
  }
}
