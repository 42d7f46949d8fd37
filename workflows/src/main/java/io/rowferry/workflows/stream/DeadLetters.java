package io.rowferry.workflows.stream;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a replica has refused, and still lacks.
 *
 * @param topic the Kafka topic that has them; null with the direct transport
 * @param letters the oldest 200
 */
public record DeadLetters(@Nullable String topic, long count, List<Entry> letters) {
  /**
   * One dead letter.
   *
   * @param offset its offset in the topic, or its number in the replica's ledger
   */
  public record Entry(long offset, String table, String row, String cause) {}
}
