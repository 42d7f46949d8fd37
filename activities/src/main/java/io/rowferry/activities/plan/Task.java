package io.rowferry.activities.plan;

import java.util.List;

/** The work of one activity: one chunk, or several small tables. */
public record Task(String label, List<Chunk> chunks) {

  /**
   * A chunk's run-wide number, its table's number, and its bounds in the source's format.
   *
   * @param signature empty until the chunk is stored
   */
  public record Chunk(int number, int table, String bounds, String signature) {
    Chunk(int number, int table, String bounds) {
      this(number, table, bounds, "");
    }
  }
}
