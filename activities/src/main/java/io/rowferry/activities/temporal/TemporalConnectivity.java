package io.rowferry.activities.temporal;

import io.grpc.StatusRuntimeException;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceBlockingStub;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.WorkerFactory;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks that the worker's Temporal namespace answers. It logs an outage once instead of once per
 * poller.
 */
public final class TemporalConnectivity implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(TemporalConnectivity.class);
  private static final long DEADLINE_SECONDS = 5;
  private static final long SECONDS_BETWEEN_CHECKS = 10;

  private final WorkflowClient client;
  private final CountDownLatch closing = new CountDownLatch(1);

  public TemporalConnectivity(WorkflowClient client) {
    this.client = client;
  }

  /** Returns the reason if the namespace cannot be used at the moment. */
  public Optional<String> trouble() {
    try {
      var unused =
          service()
              .describeNamespace(
                  DescribeNamespaceRequest.newBuilder()
                      .setNamespace(client.getOptions().getNamespace())
                      .build());
      return Optional.empty();
    } catch (StatusRuntimeException e) {
      return Optional.of(
          e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause().getMessage()));
    }
  }

  /** Waits until the namespace answers. Returns false if this object is closed first. */
  public boolean await() throws InterruptedException {
    Optional<String> reported = Optional.empty();
    for (Optional<String> trouble = trouble(); trouble.isPresent(); trouble = trouble()) {
      if (!trouble.equals(reported)) {
        log.warn("Waiting for Temporal's {}: {}", this, trouble.get());
        reported = trouble;
      }
      if (closing.await(1, TimeUnit.SECONDS)) {
        return false;
      }
    }
    reported.ifPresent(over -> log.info("Temporal answers."));
    return true;
  }

  /** Starts a thread that logs outages from now on. */
  public void reportOutages() {
    Thread watcher =
        new Thread(
            () -> {
              try {
                while (!closing.await(SECONDS_BETWEEN_CHECKS, TimeUnit.SECONDS)) {
                  await();
                }
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            "temporal-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  /** Returns a stub for one request, with a short deadline. */
  public WorkflowServiceBlockingStub service() {
    return client
        .getWorkflowServiceStubs()
        .blockingStub()
        .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    closing.countDown();
  }

  @Override
  public String toString() {
    return "namespace "
        + client.getOptions().getNamespace()
        + " at "
        + client.getWorkflowServiceStubs().getOptions().getTarget();
  }

  public boolean isPolledBy(WorkerFactory factory) {
    return factory.isStarted() && !factory.isShutdown() && trouble().isEmpty();
  }
}
