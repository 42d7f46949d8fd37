package io.rowferry.workflows.replication;

import io.rowferry.workflows.run.StepFailure;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.TimeoutFailure;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.function.Function;

/**
 * Runs the only activity of a workflow whose caller is waiting.
 *
 * @param attempts made one second apart
 * @param timeout the time limit of each attempt
 */
public record SingleStep<S>(Class<S> steps, int attempts, Duration timeout) {
  public <T> T run(Function<S, T> step) {
    ActivityOptions options =
        ActivityOptions.newBuilder()
            .setScheduleToStartTimeout(Duration.ofSeconds(15))
            .setStartToCloseTimeout(timeout)
            .setHeartbeatTimeout(Duration.ofSeconds(10))
            .setRetryOptions(
                RetryOptions.newBuilder()
                    .setMaximumAttempts(attempts)
                    .setInitialInterval(Duration.ofSeconds(1))
                    .setBackoffCoefficient(1)
                    .build())
            .build();
    try {
      return step.apply(Workflow.newActivityStub(steps, options));
    } catch (ActivityFailure failure) {
      throw TemporalFailures.endOfWorkflow(
          failure.getCause() instanceof TimeoutFailure
              ? new StepFailure(
                  StepFailure.Kind.TRANSIENT, "No worker finished the request in time.")
              : failure);
    }
  }
}
