package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.StoreException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The locks among this process's sessions on one file. DuckDB has none, and would fail one of two
 * transactions that conflict.
 */
final class DuckDbLocks {
  private static final long POLL_MILLIS = 100;

  private record Step(String runId, String name) {}

  private final Semaphore writing = new Semaphore(1, true);
  private final Map<Step, DuckDbLink> steps = new ConcurrentHashMap<>();

  /** Waits for as long as it takes, since the holder may be merging a large table. */
  void lockWriting(DuckDbLink link) {
    try {
      while (!writing.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        link.checkNotAborted();
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  void unlockWriting() {
    writing.release();
  }

  /** Ends the session that is in the step, if there is one, and waits until it has left. */
  void enter(DuckDbLink link, String runId, String step, Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    Step key = new Step(runId, step);
    for (DuckDbLink holder = steps.putIfAbsent(key, link);
        holder != null;
        holder = steps.putIfAbsent(key, link)) {
      holder.abort();
      link.checkNotAborted();
      if (System.nanoTime() > deadline) {
        throw StoreException.retryable("An earlier attempt at this step has not ended yet.");
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }
  }

  void leave(DuckDbLink link) {
    steps.values().remove(link);
  }

  /** Ends every session but this one that is in a step of the run. */
  void evict(DuckDbLink link, String runId) {
    steps.forEach(
        (step, holder) -> {
          if (step.runId().equals(runId) && !holder.equals(link)) {
            holder.abort();
          }
        });
  }

  private static StoreException interrupted() {
    Thread.currentThread().interrupt();
    return StoreException.retryable("Interrupted while waiting to write.");
  }
}
