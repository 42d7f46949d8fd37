package io.rowferry.activities.step;

import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One attempt at a step. It tracks progress and lets another thread cancel the step. Thread-safe.
 */
public final class Attempt {
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private final CountDownLatch cancelled = new CountDownLatch(1);
  private final Set<Runnable> stoppers = ConcurrentHashMap.newKeySet();

  private final Consumer<ChunkTrace> traces;

  public Attempt() {
    this(trace -> {});
  }

  /** The listener is called on the thread that moved the rows. */
  public Attempt(Consumer<ChunkTrace> traces) {
    this.traces = traces;
  }

  public void report(ChunkTrace trace) {
    traces.accept(trace);
  }

  public long rows() {
    return rows.get();
  }

  public long bytes() {
    return bytes.get();
  }

  /** Stops the running statements. The step then throws a failure of kind CANCELLED. */
  public void cancel() {
    cancelled.countDown();
    stoppers.forEach(Runnable::run);
  }

  public boolean isCancelled() {
    return cancelled.getCount() == 0;
  }

  public void advance(long moreRows, long moreBytes) {
    rows.addAndGet(moreRows);
    bytes.addAndGet(moreBytes);
    throwIfCancelled();
  }

  /** Sleeps. Throws at once if the attempt is cancelled. */
  public void pause(Duration time) {
    try {
      if (cancelled.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
        throwIfCancelled();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StepFailure(StepFailure.Kind.CANCELLED, "Interrupted.");
    }
  }

  /** Runs the work. If the attempt is cancelled meanwhile, {@code stopper} is called to stop it. */
  public <T> T stoppable(Runnable stopper, Supplier<T> work) {
    stoppers.add(stopper);
    try {
      throwIfCancelled();
      return work.get();
    } finally {
      stoppers.remove(stopper);
    }
  }

  private void throwIfCancelled() {
    if (isCancelled()) {
      throw new StepFailure(StepFailure.Kind.CANCELLED, "Cancelled.");
    }
  }
}
