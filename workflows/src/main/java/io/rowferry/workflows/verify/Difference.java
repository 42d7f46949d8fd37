package io.rowferry.workflows.verify;

import java.util.List;

/**
 * One row that differs.
 *
 * @param key such as {@code id=7}, with the sink's column names
 * @param columns the sink's columns that are changed, or the one whose value is refused
 */
public record Difference(Kind kind, String key, List<String> columns) {
  /** See {@link Counts}. */
  public enum Kind {
    MISSING,
    EXTRA,
    CHANGED,
    REFUSED
  }
}
