package io.rowferry.activities;

import io.rowferry.activities.migration.MigrationTables;
import io.rowferry.activities.repair.Repairer;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.verify.ComparisonRunner;
import io.rowferry.activities.verify.VerificationPlanner;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import java.util.List;

/** Passes each verification step to the class that implements it. */
record VerificationStepDispatcher(StorePools stores, Attempt attempt) implements VerificationSteps {
  @Override
  public VerificationPlan survey(Run run, int maxShares) {
    return StepFailures.translating(
        attempt, () -> VerificationPlanner.survey(withTables(run), maxShares, stores, attempt));
  }

  @Override
  public Comparison compare(Run run, VerificationPlan.TableRange share) {
    return StepFailures.translating(
        attempt, () -> ComparisonRunner.compare(withTables(run), share::holds, stores, attempt));
  }

  @Override
  public Repair repair(Run run, List<String> tables) {
    return StepFailures.translating(
        attempt, () -> new Repairer(withTables(run), stores, attempt).repair(tables));
  }

  private Run withTables(Run run) {
    stores.renewOnce(run.id(), run.job());
    return MigrationTables.fillIn(run, stores, attempt);
  }
}
