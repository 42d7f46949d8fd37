package io.rowferry.activities.assessment;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.ForeignKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table's rows must satisfy on the target, apart from its columns' types. All names and all
 * SQL are the source's.
 *
 * @param indexes the primary key and the indexes over columns
 * @param foreignKeys the keys whose values are compared here, as the target would compare them
 * @param violations the constraints that the source itself can test
 * @param comparisons how each column's values compare
 * @param labels the only texts allowed in a column whose type alone would take any
 */
public record TableConstraints(
    List<IndexedKey> indexes,
    List<ForeignKey> foreignKeys,
    List<Violation> violations,
    Map<String, Collations> comparisons,
    Map<String, List<String>> labels) {

  /**
   * An index.
   *
   * @param label such as "the index by_email"
   * @param prefixes for each column, how many characters or bytes are indexed; 0 for all
   * @param condition which rows a partial index covers
   */
  public record IndexedKey(
      String label,
      boolean unique,
      List<String> columns,
      List<Integer> prefixes,
      @Nullable String condition) {
    public static IndexedKey of(String label, boolean unique, List<String> columns) {
      return new IndexedKey(
          label, unique, columns, columns.stream().map(column -> 0).toList(), null);
    }
  }

  /** Finds the rows that break a constraint, with a condition that is true for them. */
  public record Violation(List<String> columns, String problem, String condition, String remedy) {
    public static Violation ofCheck(String name, String check) {
      return new Violation(
          List.of(),
          "rows that break the check " + (name.isEmpty() ? check : name),
          "NOT " + SqlText.enclosed(check),
          "Correct or delete them in the source, or the check is left for manual work. They are the rows WHERE NOT ("
              + check
              + ").");
    }
  }

  /** A column's collation at each end. */
  public record Collations(Collation source, Collation target) {
    static final Collations EXACT = new Collations(Collation.EXACT, Collation.EXACT);

    /** Whether the target may find two values equal that the source does not. */
    boolean mergesValues() {
      return target.caseRule().compareTo(source.caseRule()) > 0
          || (target.ignoresAccents() && !source.ignoresAccents())
          || (target.ignoresTrailingSpaces() && !source.ignoresTrailingSpaces());
    }
  }

  Collations collations(String column) {
    return comparisons.getOrDefault(column, Collations.EXACT);
  }
}
