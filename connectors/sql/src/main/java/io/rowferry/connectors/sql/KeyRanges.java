package io.rowferry.connectors.sql;

import io.rowferry.connectors.source.ChunkPlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * Turns a list of bounds into half-open ranges that together cover every value of a key, including
 * NULL.
 */
public final class KeyRanges {
  private KeyRanges() {}

  /**
   * Returns one predicate for each range.
   *
   * @param key the quoted column names; the key may be nullable only if it has a single column
   * @param bounds SQL literals, in the order in which the database sorts them
   * @param supportsRowComparison whether the engine uses an index for {@code (a, b) >= (1, 2)}
   */
  public static List<String> of(
      List<String> key,
      boolean nullable,
      List<List<String>> bounds,
      boolean supportsRowComparison) {
    if (bounds.isEmpty() && !nullable) {
      return List.of(ChunkPlan.EVERYTHING);
    }
    List<String> ranges = new ArrayList<>();
    String from = null;
    for (List<String> bound : new LinkedHashSet<>(bounds)) {
      String below = compare(key, bound, "<", "<", supportsRowComparison);
      ranges.add(from == null ? below : from + " AND " + below);
      from = compare(key, bound, ">", ">=", supportsRowComparison);
    }
    ranges.add(from == null ? key.get(0) + " IS NOT NULL" : from);
    if (nullable) {
      ranges.add(key.get(0) + " IS NULL");
    }
    return ranges;
  }

  private static String compare(
      List<String> key,
      List<String> bound,
      String leading,
      String last,
      boolean supportsRowComparison) {
    if (key.size() == 1) {
      return key.get(0) + " " + last + " " + bound.get(0);
    }
    if (supportsRowComparison) {
      return "(" + String.join(", ", key) + ") " + last + " (" + String.join(", ", bound) + ")";
    }
    String rest =
        compare(key.subList(1, key.size()), bound.subList(1, bound.size()), leading, last, false);
    // The first term is logically redundant, but it lets the database seek in an index.
    return "(%1$s %2$s= %3$s AND (%1$s %2$s %3$s OR (%1$s = %3$s AND %4$s)))"
        .formatted(key.get(0), leading, bound.get(0), rest);
  }
}
