package io.rowferry.workflows.run;

import java.util.function.Supplier;

/** Runs a replication's steps, either as Temporal activities or on local threads. */
public interface Runner {
  /** The steps. A retryable failure is retried a limited number of times. */
  ReplicationSteps steps();

  /** A secret that is unique to this run. Every call returns the same value. */
  String planKey();

  /** Called once, after analysis. */
  void planned(RunOutline outline);

  /** Called at each change of phase, with the totals that the ledger is known to hold. */
  void entered(Phase phase, WorkTotals done);

  /** Runs {@code body} while {@link ReplicationSteps#hold} runs beside it. */
  <T> T whileHolding(Run run, Supplier<T> body);

  /**
   * Copies each pending task, {@code window} at a time. After a failure or a cancellation it stops
   * the tasks in flight, and waits for them, before it throws.
   */
  void copyPending(Run run, RunOutline outline);

  /** The runner for the verification that follows the copy. */
  VerificationRunner verifier();

  /** Reports what the sink holds if the run ends now. Each call replaces the previous one. */
  void setSinkContents(SinkContents contents);

  CleanupMode cleanupModeFor(RuntimeException failure);

  /** Runs the action even if the run is cancelled. Its own failure is reported, not thrown. */
  void cleanUp(Runnable action);
}
