package io.rowferry.activities.step;

import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.secret.Redaction;
import java.util.Arrays;
import java.util.function.Supplier;

/** Turns whatever a step throws into a {@link StepFailure}. */
public final class StepFailures {
  private StepFailures() {}

  public static <T> T translating(Attempt attempt, Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      // An aborted session can fail with any error, depending on its driver.
      throw attempt.isCancelled()
          ? new StepFailure(StepFailure.Kind.CANCELLED, "Cancelled.")
          : translate(e);
    } catch (OutOfMemoryError e) {
      throw outOfMemory();
    }
  }

  public static StepFailure outOfMemory() {
    return new StepFailure(
        StepFailure.Kind.PERMANENT,
        "Out of memory: the rows in flight need a larger heap (JAVA_OPTS=-Xmx1g) or fewer jobs.");
  }

  /** Runs the work, and puts {@code place} in front of the message of any store error. */
  public static <T> T at(String place, Supplier<T> work) {
    try {
      return work.get();
    } catch (StoreException e) {
      throw e.at(place);
    }
  }

  public static void doAt(String place, Runnable work) {
    try {
      work.run();
    } catch (StoreException e) {
      throw e.at(place);
    }
  }

  private static StepFailure translate(RuntimeException failure) {
    if (failure instanceof StepFailure known) {
      return known;
    }
    if (failure instanceof StoreException store) {
      return new StepFailure(
          store.kind() == StoreException.Kind.TRANSIENT
              ? StepFailure.Kind.TRANSIENT
              : StepFailure.Kind.PERMANENT,
          store.reason());
    }
    StackTraceElement[] trace = failure.getStackTrace();
    String origin =
        Arrays.stream(trace)
            .filter(frame -> frame.getClassName().startsWith("io.rowferry"))
            .findFirst()
            .map(frame -> " at " + frame)
            .orElse("");
    return new StepFailure(
        StepFailure.Kind.PERMANENT,
        "Unexpected error: " + Redaction.untilUrl(failure.toString()) + origin);
  }
}
