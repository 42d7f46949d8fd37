package io.rowferry.workflows.run;

/** Runs a verification's steps, either as Temporal activities or on local threads. */
public interface VerificationRunner {
  /** The steps. A retryable failure is retried a limited number of times. */
  VerificationSteps steps();

  /** Called once, after the tables are found. */
  void surveyed(RunOutline outline);

  /**
   * Called before each range and before a repair, with the ranges and source rows compared so far.
   */
  void entered(Phase phase, WorkTotals done);
}
