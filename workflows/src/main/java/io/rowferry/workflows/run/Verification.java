package io.rowferry.workflows.run;

import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.TableDifferences;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;

/** The order of a verification's steps. */
public final class Verification {
  /** Bounds a workflow's history, however many tables there are. */
  private static final int MAX_RANGES = 40;

  private final VerificationRunner runner;

  public Verification(VerificationRunner runner) {
    this.runner = runner;
  }

  /** Compares one range of tables at a time, since each already uses the job's full parallelism. */
  public VerificationResult run(Run run) {
    VerificationPlan survey = runner.steps().survey(run, MAX_RANGES);
    runner.surveyed(survey.outline());
    Comparison found = Comparison.NONE;
    WorkTotals done = WorkTotals.NONE;
    for (VerificationPlan.TableRange range : survey.shares()) {
      runner.entered(Phase.VERIFYING, done);
      found = found.plus(runner.steps().compare(run, range));
      done = new WorkTotals(done.chunks() + 1, found.sourceRows(), 0, 0);
    }
    if (!run.job().repair() || found.differingTables() == 0) {
      return VerificationResult.of(found, null);
    }
    runner.entered(Phase.REPAIRING, done);
    boolean allNamed = found.differing().size() == found.differingTables();
    List<String> tables =
        allNamed ? found.differing().stream().map(TableDifferences::sink).toList() : List.of();
    return VerificationResult.of(found, runner.steps().repair(run, tables));
  }
}
