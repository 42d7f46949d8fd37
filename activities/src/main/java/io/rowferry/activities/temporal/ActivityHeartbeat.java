package io.rowferry.activities.temporal;

import io.rowferry.activities.step.Attempt;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends an attempt's heartbeats from a separate thread, because the attempt's thread blocks in
 * drivers.
 */
final class ActivityHeartbeat implements Runnable {
  private static final long INTERVAL_MILLIS = 500;

  private final ActivityExecutionContext context;
  private final Attempt attempt;
  private final Function<Attempt, Record> details;
  private final CountDownLatch over = new CountDownLatch(1);
  private volatile @Nullable ActivityCompletionException stopReason;

  ActivityHeartbeat(
      ActivityExecutionContext context, Attempt attempt, Function<Attempt, Record> details) {
    this.details = details;
    this.context = context;
    this.attempt = attempt;
  }

  @Override
  public void run() {
    try {
      while (!over.await(INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
        beat();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void stop() {
    over.countDown();
  }

  /** Why Temporal wants the attempt to stop, if it does. */
  @Nullable ActivityCompletionException stopReason() {
    return stopReason;
  }

  private void beat() {
    try {
      context.heartbeat(details.apply(attempt));
    } catch (ActivityCompletionException e) {
      stopReason = e;
      // Cancel again at every heartbeat, because a database ignores a cancel between two
      // statements.
      attempt.cancel();
    }
  }
}
