package io.rowferry.workflows.replication;

import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.StepFailure.Kind;
import io.temporal.api.enums.v1.TimeoutType;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.failure.TemporalFailure;
import io.temporal.failure.TimeoutFailure;
import io.temporal.workflow.CancellationScope;

/** Carries a {@link StepFailure} through Temporal and back, with its message and its kind. */
public final class TemporalFailures {
  private TemporalFailures() {}

  /**
   * Converts to a failure without a stack trace, which Temporal retries unless it is permanent. If
   * a whole run failed, the detail says what the sink holds.
   */
  public static ApplicationFailure toTemporal(StepFailure failure) {
    boolean permanent = failure.kind() == Kind.PERMANENT;
    SinkContents sink = failure.sink();
    ApplicationFailure translated =
        ApplicationFailure.newBuilder()
            .setMessage(
                sink == null || sink.equals(SinkContents.UNTOUCHED)
                    ? failure.getMessage()
                    : failure.getMessage() + "\n" + sink.summary())
            .setDetails(sink == null ? new Object[0] : new Object[] {sink})
            .setType((permanent ? Kind.PERMANENT : Kind.TRANSIENT).name())
            .setNonRetryable(permanent)
            .build();
    translated.setStackTrace(new StackTraceElement[0]);
    return translated;
  }

  /** The exception that ends a workflow: as cancelled if that was requested, else as failed. */
  public static TemporalFailure endOfWorkflow(RuntimeException failure) {
    return CancellationScope.current().isCancelRequested()
        ? new CanceledFailure("Cancelled.")
        : toTemporal(explain(failure));
  }

  public static StepFailure explain(RuntimeException failure) {
    if (failure instanceof StepFailure known) {
      return known;
    }
    if (failure instanceof InvalidJobException) {
      return new StepFailure(Kind.PERMANENT, failure.getMessage() + ".");
    }
    if (failure.getCause() instanceof ApplicationFailure cause) {
      return new StepFailure(
          cause.isNonRetryable() ? Kind.PERMANENT : Kind.TRANSIENT, cause.getOriginalMessage());
    }
    if (failure instanceof ActivityFailure step
        && step.getCause() instanceof TimeoutFailure timeout) {
      return new StepFailure(Kind.TRANSIENT, timedOut(step.getActivityType(), timeout));
    }
    if (failure instanceof ChildWorkflowFailure child) {
      return new StepFailure(
          Kind.TRANSIENT,
          "The workflow "
              + child.getExecution().getWorkflowId()
              + ", which copied this run's chunks, was stopped.");
    }
    return new StepFailure(Kind.TRANSIENT, "The run stopped unexpectedly: " + failure);
  }

  /** Whether no worker took the step. Only the queues of one host or worker have that timeout. */
  static boolean isUnclaimed(ActivityFailure failure) {
    return failure.getCause() instanceof TimeoutFailure timeout && isUnclaimed(timeout);
  }

  private static boolean isUnclaimed(TimeoutFailure timeout) {
    return timeout.getTimeoutType() == TimeoutType.TIMEOUT_TYPE_SCHEDULE_TO_START;
  }

  private static String timedOut(String step, TimeoutFailure timeout) {
    return isUnclaimed(timeout)
        ? "The job's files are on the host that analysed it, and no worker is running there. Start one on that host, then retry the run."
        : "The step "
            + step
            + " used up its attempts. The worker that ran the last attempt stopped answering.";
  }
}
