package io.rowferry.activities.plan;

import java.util.List;

/** What one activity copies: a chunk, or several small tables. */
public record Task(String label, List<Chunk> chunks) {

  /** A chunk's run-wide number, its table's number, and its bounds as the source spells them. */
  public record Chunk(int number, int table, String bounds) {}
}
