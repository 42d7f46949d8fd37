package io.rowferry.activities.local;

import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Calls a step again, within limits, while its failure is one that can pass. */
record Retries(
    Function<Attempt, ReplicationSteps> engine, ProgressListener listener, Duration firstPause) {

  /** From half a second, the pauses add up to about a minute: enough for a database to restart. */
  static final int DEFAULT_ATTEMPTS = 11;

  private static final int MAX_DOUBLINGS = 4;

  /** Cancelling {@code scope} cancels the attempt in flight and ends the pauses. */
  <T> T call(Attempt scope, int attempts, BiFunction<ReplicationSteps, Attempt, T> step) {
    return repeat(scope, attempts, attempt -> step.apply(engine.apply(attempt), attempt));
  }

  /** The same for any work that takes an attempt. */
  <T> T repeat(Attempt scope, int attempts, Function<Attempt, T> step) {
    for (int number = 1; ; number++) {
      Attempt attempt = new Attempt();
      try {
        return scope.stoppable(attempt::cancel, () -> step.apply(attempt));
      } catch (StepFailure failure) {
        if (failure.kind() != StepFailure.Kind.TRANSIENT || number >= attempts) {
          throw failure;
        }
        // A single quick repeat is not worth saying the same thing twice.
        if (attempts > 2 && !scope.isCancelled()) {
          listener.warned("Trying again: " + failure.getMessage());
        }
        scope.pause(firstPause.multipliedBy(1L << Math.min(number - 1, MAX_DOUBLINGS)));
      }
    }
  }
}
