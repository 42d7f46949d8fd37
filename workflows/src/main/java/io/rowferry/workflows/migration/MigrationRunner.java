package io.rowferry.workflows.migration;

import io.rowferry.workflows.run.Runner;

/** Runs a migration's steps, either as Temporal activities or on local threads. */
public interface MigrationRunner {
  /** The steps. A retryable failure is retried a limited number of times. */
  MigrationSteps steps();

  /** Called once, after planning. */
  void planned(MigrationOutline outline);

  void entered(MigrationPhase phase);

  /** Runs {@code body} while {@link MigrationSteps#hold} runs beside it. */
  void whileHolding(MigrationRun run, Runnable body);

  /** The runner for the load and the verification. Every call returns the same one. */
  Runner loader();

  /** Runs the action even if the run is cancelled. Its own failure is not thrown. */
  void cleanUp(Runnable action);
}
