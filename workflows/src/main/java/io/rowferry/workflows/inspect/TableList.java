package io.rowferry.workflows.inspect;

import java.util.List;

/**
 * A store's tables and views, in the order of their names.
 *
 * @param total how many there are, of which at most {@link #MAX_LISTED} are listed
 */
public record TableList(List<Entry> tables, int total) {
  public static final int MAX_LISTED = 2000;

  /** The name is written as a job would write it. */
  public record Entry(String name, boolean view) {}
}
