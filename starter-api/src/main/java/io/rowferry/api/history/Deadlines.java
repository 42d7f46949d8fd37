package io.rowferry.api.history;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Time limits on the calls to Temporal that a thread makes. */
final class Deadlines {
  private static final ScheduledExecutorService TIMER =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).build());

  private Deadlines() {}

  static Context.CancellableContext after(Duration limit) {
    return Context.current().withDeadlineAfter(limit.toMillis(), TimeUnit.MILLISECONDS, TIMER);
  }
}
