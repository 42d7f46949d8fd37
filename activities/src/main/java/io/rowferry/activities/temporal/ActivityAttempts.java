package io.rowferry.activities.temporal;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.ChunkTrace;
import io.rowferry.workflows.replication.Heartbeat;
import io.rowferry.workflows.replication.TemporalFailures;
import io.rowferry.workflows.run.StepFailure;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.activity.ActivityInfo;
import io.temporal.client.ActivityCanceledException;
import io.temporal.client.ActivityCompletionException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each activity as one {@link Attempt}, which sends heartbeats and can be cancelled. */
public final class ActivityAttempts {
  private static final Logger log = LoggerFactory.getLogger(ActivityAttempts.class);

  private final Consumer<ChunkTrace> traces;
  private final Set<Attempt> inFlight = ConcurrentHashMap.newKeySet();
  private final ExecutorService heartbeats =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("heartbeat").build());

  public ActivityAttempts(Consumer<ChunkTrace> traces) {
    this.traces = traces;
  }

  /**
   * Stops the running steps. Each fails with a retryable error, so that another worker can take it.
   */
  public void stopAll() {
    inFlight.forEach(Attempt::cancel);
  }

  public <T> T run(Function<Attempt, T> step) {
    return run(null, step);
  }

  /** Runs a step whose heartbeats name the task that it copies. */
  <T> T run(@Nullable Integer task, Function<Attempt, T> step) {
    return reporting(attempt -> new Heartbeat(attempt.rows(), attempt.bytes(), task), step);
  }

  /** Runs a step whose heartbeats carry the current value of {@code details}. */
  public <T> T reporting(Function<Attempt, Record> details, Function<Attempt, T> step) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    Attempt attempt = new Attempt(traces);
    ActivityHeartbeat heartbeat = new ActivityHeartbeat(context, attempt, details);
    inFlight.add(attempt);
    heartbeats.execute(heartbeat);
    try {
      return step.apply(attempt);
    } catch (StepFailure failure) {
      throw attempt.isCancelled()
          ? stopped(heartbeat.stopReason())
          : failed(context.getInfo(), failure);
    } finally {
      heartbeat.stop();
      inFlight.remove(attempt);
    }
  }

  private static RuntimeException stopped(@Nullable ActivityCompletionException stopReason) {
    // If it has a cause, the SDK is reporting that heartbeats failed, and nobody cancelled the
    // step.
    if (stopReason instanceof ActivityCanceledException && stopReason.getCause() == null) {
      return stopReason;
    }
    return TemporalFailures.toTemporal(
        new StepFailure(
            StepFailure.Kind.TRANSIENT,
            "The step was stopped, because its worker shut down or lost touch with Temporal."));
  }

  private static RuntimeException failed(ActivityInfo step, StepFailure failure) {
    log.warn(
        "{} of {} failed in attempt {}: {}",
        step.getActivityType(),
        step.getWorkflowId(),
        step.getAttempt(),
        failure.getMessage());
    return TemporalFailures.toTemporal(failure);
  }
}
