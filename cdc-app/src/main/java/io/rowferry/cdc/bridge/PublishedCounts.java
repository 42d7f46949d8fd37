package io.rowferry.cdc.bridge;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts, for each destination, the records since the last boundary. Reading can resume only at a
 * boundary, so after a restart that many records are skipped.
 */
final class PublishedCounts {
  private final Map<String, Long> sent;
  private final Map<String, long[]> seen = new HashMap<>();

  PublishedCounts(Map<String, Long> sent) {
    this.sent = new HashMap<>(sent);
  }

  boolean isNew(String destination) {
    long number = ++seen.computeIfAbsent(destination, absent -> new long[1])[0];
    return sent.isEmpty() || number > sent.getOrDefault(destination, 0L);
  }

  /** The last record that was counted for the destination was not sent after all. */
  void retract(String destination) {
    requireNonNull(seen.get(destination))[0]--;
  }

  /**
   * A boundary with no record before it precedes the interrupted transaction, so the counts stay.
   */
  void passBoundary() {
    if (!seen.isEmpty()) {
      sent.clear();
      seen.clear();
    }
  }

  Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>(sent);
    seen.forEach((destination, count) -> counts.merge(destination, count[0], Math::max));
    return counts;
  }
}
