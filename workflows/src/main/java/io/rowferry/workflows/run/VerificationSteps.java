package io.rowferry.workflows.run;

import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import io.temporal.activity.ActivityInterface;
import java.util.List;

/** The steps of a verification. Only the repair writes, and it is safe to repeat. */
@ActivityInterface
public interface VerificationSteps {
  /** Finds the job's tables and divides them into at most {@code maxRanges} ranges. */
  VerificationPlan survey(Run run, int maxRanges);

  Comparison compare(Run run, VerificationPlan.TableRange range);

  /**
   * Takes the tables' leases, compares them again, rewrites what differs, and compares once more.
   *
   * @param tables their names in the sink; empty for all of the job's
   */
  Repair repair(Run run, List<String> tables);
}
