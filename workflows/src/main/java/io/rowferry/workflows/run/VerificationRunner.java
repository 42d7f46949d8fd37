package io.rowferry.workflows.run;

/** All that differs between a verification in a workflow and one on local threads. */
public interface VerificationRunner {
  /** The steps, each retried within limits where its failure can pass. */
  VerificationSteps steps();

  /** Told once, after the survey. */
  void surveyed(RunOutline outline);

  /**
   * Told before each share and before a repair, with the shares and source rows that are compared.
   */
  void entered(Phase phase, WorkTotals done);
}
