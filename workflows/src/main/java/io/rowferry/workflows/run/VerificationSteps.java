package io.rowferry.workflows.run;

import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import io.temporal.activity.ActivityInterface;
import java.util.List;

/** The steps of a verification. Only a repair writes, and a repeat of it finds less to do. */
@ActivityInterface
public interface VerificationSteps {
  /** Finds the job's tables and deals them into at most {@code mostShares} shares. */
  VerificationPlan survey(Run run, int mostShares);

  Comparison compare(Run run, VerificationPlan.Share share);

  /**
   * Takes the tables' leases, compares them again, rewrites what differs, and compares once more.
   *
   * @param tables their names in the sink; empty for all of the job's
   */
  Repair repair(Run run, List<String> tables);
}
