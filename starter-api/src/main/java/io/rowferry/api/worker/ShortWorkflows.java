package io.rowferry.api.worker;

import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.replication.QueueType;
import io.rowferry.workflows.stream.StreamWorkflow;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Runs a short workflow on the workers, and waits for its result. */
@Component
public final class ShortWorkflows {
  private static final long SECONDS_TO_BE_TAKEN = 15;
  private static final Duration TIMEOUT = Duration.ofSeconds(150);

  /** The history's length until a worker takes the workflow: its start and its first task. */
  private static final int UNTAKEN_EVENTS = 2;

  /** Each waiting request holds a server thread, and the other routes need threads too. */
  private final Semaphore permits = new Semaphore(100);

  private final WorkflowClient client;

  ShortWorkflows(WorkflowClient client) {
    this.client = client;
  }

  /** Runs it on a worker. A permanent failure is a 422, and any other a 503. */
  public <T> Optional<T> run(
      Class<?> workflow, String idPrefix, Class<T> result, Object... arguments) {
    return run(
        new WorkerKind(QueueType.JOBS.shared(), "worker", "rowferry worker"),
        workflow,
        idPrefix,
        result,
        arguments);
  }

  /** Runs it on a CDC app. */
  public <T> Optional<T> runForStream(
      Class<?> workflow, String idPrefix, Class<T> result, Object... arguments) {
    return run(
        new WorkerKind(StreamWorkflow.QUEUE, "CDC app", "rowferry cdc"),
        workflow,
        idPrefix,
        result,
        arguments);
  }

  /** The kind of process that polls a queue, and the command that starts one. */
  private record WorkerKind(String queue, String noun, String command) {}

  private <T> Optional<T> run(
      WorkerKind kind, Class<?> workflow, String idPrefix, Class<T> result, Object[] arguments) {
    if (!permits.tryAcquire()) {
      throw unavailable("Too many requests are waiting for workers. Try again.");
    }
    try {
      WorkflowStub stub =
          client.newUntypedWorkflowStub(
              workflow.getSimpleName(),
              WorkflowOptions.newBuilder()
                  .setWorkflowId(idPrefix + "-" + UUID.randomUUID())
                  .setTaskQueue(kind.queue())
                  .setWorkflowExecutionTimeout(TIMEOUT)
                  .build());
      stub.start(arguments);
      return Optional.ofNullable(resultOf(kind, stub, result));
    } catch (WorkflowFailedException e) {
      throw problemOf(e);
    } catch (TimeoutException e) {
      throw timedOut();
    } finally {
      permits.release();
    }
  }

  /** A permanent failure is a 422, and any other a 503. */
  public static Problem problemOf(WorkflowFailedException failure) {
    return failure.getCause() instanceof ApplicationFailure cause
        ? new Problem(
            cause.isNonRetryable()
                ? HttpStatus.UNPROCESSABLE_CONTENT
                : HttpStatus.SERVICE_UNAVAILABLE,
            cause.getOriginalMessage())
        : timedOut();
  }

  private static <T> @Nullable T resultOf(WorkerKind kind, WorkflowStub stub, Class<T> type)
      throws TimeoutException {
    try {
      return stub.getResult(SECONDS_TO_BE_TAKEN, TimeUnit.SECONDS, type);
    } catch (TimeoutException slow) {
      if (stub.describe().getWorkflowExecutionInfo().getHistoryLength() <= UNTAKEN_EVENTS) {
        stub.terminate("No worker took it.");
        throw unavailable(
            "No " + kind.noun() + " took the request. Start one with '" + kind.command() + "'.");
      }
      return stub.getResult(TIMEOUT.toSeconds(), TimeUnit.SECONDS, type);
    }
  }

  private static Problem timedOut() {
    return unavailable("No worker finished the request in time.");
  }

  private static Problem unavailable(String detail) {
    return new Problem(HttpStatus.SERVICE_UNAVAILABLE, detail);
  }
}
