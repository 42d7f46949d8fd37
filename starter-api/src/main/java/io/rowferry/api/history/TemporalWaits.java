package io.rowferry.api.history;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Tracks the status requests that are waiting for Temporal. While it is slow to answer them,
 * further ones would only delay the requests that cannot do without it, such as submissions.
 */
final class TemporalWaits {

  private static final Duration SLOW = Duration.ofMillis(40);

  private final LongSupplier nanoTime;

  /** When each request began, the oldest first. */
  private final Queue<Long> starts = new ConcurrentLinkedQueue<>();

  TemporalWaits(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  boolean isBacklogged() {
    Long oldest = starts.peek();
    return oldest != null && nanoTime.getAsLong() - oldest > SLOW.toNanos();
  }

  <T> T during(Supplier<T> request) {
    Long start = nanoTime.getAsLong();
    starts.add(start);
    try {
      return request.get();
    } finally {
      starts.remove(start);
    }
  }
}
