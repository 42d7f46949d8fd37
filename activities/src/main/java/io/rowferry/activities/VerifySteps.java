package io.rowferry.activities;

import io.rowferry.activities.repair.Repairer;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.activities.verify.Comparer;
import io.rowferry.activities.verify.Surveyor;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.Survey;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import java.util.List;

/** Hands each step of a verification to the class that does it. */
record VerifySteps(Stores stores, Attempt attempt) implements VerificationSteps {
  @Override
  public Survey survey(Run run, int mostShares) {
    return Failures.translating(attempt, () -> Surveyor.survey(run, mostShares, stores, attempt));
  }

  @Override
  public Comparison compare(Run run, Survey.Share share) {
    return Failures.translating(
        attempt, () -> Comparer.compare(run, share::holds, stores, attempt));
  }

  @Override
  public Repair repair(Run run, List<String> tables) {
    return Failures.translating(attempt, () -> new Repairer(run, stores, attempt).repair(tables));
  }
}
