package io.rowferry.workflows.stream;

import java.util.List;

/**
 * The changes that a replica has refused, and still lacks.
 *
 * @param letters the oldest 200
 */
public record DeadLetters(String topic, long count, List<Letter> letters) {
  /**
   * One of them.
   *
   * @param offset where in the topic the change is
   */
  public record Letter(long offset, String table, String row, String cause) {}
}
