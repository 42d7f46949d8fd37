package io.rowferry.activities.local;

import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Retries a step a limited number of times while its failures are retryable. */
record Retries(
    Function<Attempt, ReplicationSteps> engine, ProgressListener listener, Duration firstPause) {

  /**
   * Starting at half a second, the pauses add up to about a minute, enough for a database restart.
   */
  static final int DEFAULT_ATTEMPTS = 11;

  private static final int MAX_DOUBLINGS = 4;

  /** Cancelling {@code scope} cancels the running attempt and any pause. */
  <T> T call(Attempt scope, int attempts, BiFunction<ReplicationSteps, Attempt, T> step) {
    return repeat(scope, attempts, attempt -> step.apply(engine.apply(attempt), attempt));
  }

  /** Like {@link #call}, for any work that takes an attempt. */
  <T> T repeat(Attempt scope, int attempts, Function<Attempt, T> step) {
    for (int number = 1; ; number++) {
      Attempt attempt = new Attempt();
      try {
        return scope.stoppable(attempt::cancel, () -> step.apply(attempt));
      } catch (StepFailure failure) {
        if (failure.kind() != StepFailure.Kind.TRANSIENT || number >= attempts) {
          throw failure;
        }
        // With only one retry, a warning would just repeat the final error.
        if (attempts > 2 && !scope.isCancelled()) {
          listener.warned("Trying again: " + failure.getMessage());
        }
        scope.pause(firstPause.multipliedBy(1L << Math.min(number - 1, MAX_DOUBLINGS)));
      }
    }
  }
}
