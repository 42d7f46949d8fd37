package io.rowferry.cdc.watch;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.rowferry.activities.step.Attempt;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs the parts of a stream side by side. The first to fail ends the others. */
public final class TaskGroup {
  private static final Duration LONGEST_ENDING = Duration.ofSeconds(30);

  private TaskGroup() {}

  /**
   * Each part gets a site of its own, whose attempt is cancelled and whose thread is interrupted.
   */
  public static void run(StreamContext site, List<Consumer<StreamContext>> parts) {
    CompletableFuture<Throwable> first = new CompletableFuture<>();
    Attempt shared = new Attempt();
    List<Thread> threads =
        parts.stream()
            .map(
                part ->
                    new Thread(
                        () -> {
                          part.accept(site.with(shared));
                          first.complete(
                              new IllegalStateException("A part of the stream has ended."));
                        },
                        "stream-" + site.stream().name()))
            .toList();
    for (Thread thread : threads) {
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler((ended, failure) -> first.complete(failure));
      thread.start();
    }
    try {
      Throwable failure =
          site.attempt()
              .stoppable(
                  () -> first.complete(new StepFailure(StepFailure.Kind.CANCELLED, "Cancelled.")),
                  first::join);
      Throwables.throwIfUnchecked(failure);
    } finally {
      shared.cancel();
      threads.forEach(Thread::interrupt);
      threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, LONGEST_ENDING));
    }
  }
}
