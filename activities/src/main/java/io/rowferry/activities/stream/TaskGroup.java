package io.rowferry.activities.stream;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs the tasks of a stream side by side. The first to fail ends the others. */
public final class TaskGroup {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  private TaskGroup() {}

  /** Ends only by throwing. Each task's attempt is then cancelled, and its thread interrupted. */
  public static void run(StreamContext context, List<Consumer<StreamContext>> tasks) {
    runUntil(context, new CompletableFuture<>(), tasks);
  }

  /** The same, but it stops the tasks and returns once {@code done} has completed. */
  public static void runUntil(
      StreamContext context, CompletableFuture<?> done, List<Consumer<StreamContext>> tasks) {
    CompletableFuture<Throwable> first = new CompletableFuture<>();
    Attempt shared = new Attempt();
    List<Thread> threads =
        tasks.stream()
            .map(
                task ->
                    new Thread(
                        () -> {
                          task.accept(context.with(shared));
                          first.complete(
                              new IllegalStateException("A task of the stream has ended."));
                        },
                        "stream-" + context.stream().name()))
            .toList();
    for (Thread thread : threads) {
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler((ended, failure) -> first.complete(failure));
      thread.start();
    }
    try {
      context
          .attempt()
          .stoppable(
              () -> first.complete(new StepFailure(StepFailure.Kind.CANCELLED, "Cancelled.")),
              CompletableFuture.anyOf(first, done)::join);
      if (!done.isDone()) {
        Throwables.throwIfUnchecked(first.join());
      }
    } finally {
      shared.cancel();
      threads.forEach(Thread::interrupt);
      threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, STOP_TIMEOUT));
    }
  }
}
