package io.rowferry.activities.step;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the parts of one step in parallel. */
public final class Parallel {
  private Parallel() {}

  /**
   * After a failure, no further item starts. The running items finish before the failure is thrown.
   */
  public static <T> void forEach(List<T> items, int threads, Consumer<T> work) {
    if (Math.min(threads, items.size()) <= 1) {
      items.forEach(work);
      return;
    }
    AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      CompletableFuture.allOf(
              items.stream()
                  .map(
                      item ->
                          CompletableFuture.runAsync(
                              () -> {
                                try {
                                  if (failure.get() == null) {
                                    work.accept(item);
                                  }
                                } catch (RuntimeException e) {
                                  failure.compareAndSet(null, e);
                                }
                              },
                              pool))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      pool.shutdown();
    }
    RuntimeException first = failure.get();
    if (first != null) {
      throw first;
    }
  }
}
