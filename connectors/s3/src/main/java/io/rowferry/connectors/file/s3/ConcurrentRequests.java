package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/**
 * Runs S3 requests in the background, a limited number at a time. Only one thread may use an
 * instance.
 */
final class ConcurrentRequests implements AutoCloseable {
  private final Bucket bucket;
  private final Deque<Future<?>> running = new ArrayDeque<>();

  ConcurrentRequests(Bucket bucket) {
    this.bucket = bucket;
  }

  /** Starts a request as soon as fewer than {@code maxConcurrent} are running. */
  void start(int maxConcurrent, Callable<?> request) throws IOException {
    awaitAllBut(maxConcurrent - 1);
    running.add(bucket.threads().submit(request));
  }

  /**
   * Waits until only the {@code newest} requests may still be running. Throws the first failure.
   */
  void awaitAllBut(int newest) throws IOException {
    while (running.size() > newest) {
      try {
        running.element().get();
        running.remove();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw StoreException.retryable("Interrupted.");
      } catch (ExecutionException e) {
        if (e.getCause() instanceof IOException failure) {
          throw failure;
        }
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException failure
            ? failure
            : new IllegalStateException(e);
      }
    }
  }

  @Override
  public void close() {
    running.forEach(request -> request.cancel(true));
  }
}
