package io.rowferry.workflows.run;

import io.rowferry.workflows.job.Job;
import java.util.Optional;

/** The order of a replication's steps. */
public final class Replication {
  /** A pass after the first copies only the tables that a lost snapshot or a crash set back. */
  private static final int MOST_PASSES = 10;

  private final Runner runner;

  public Replication(Runner runner) {
    this.runner = runner;
  }

  /**
   * The verification comes when the run is over and its leases are free, so that a repair can take
   * them.
   */
  public ReplicationResult run(String offeredRunId, Job job) {
    ReplicationResult result = copy(offeredRunId, job);
    if (!job.verify() && !job.repair()) {
      return result;
    }
    runner.entered(Phase.VERIFYING, result.tally());
    return result.verified(new Verification(runner.verifier()).run(new Run(result.runId(), job)));
  }

  private ReplicationResult copy(String offeredRunId, Job job) {
    Run run = new Run(offeredRunId, job);
    runner.sinkHolds(SinkContents.UNTOUCHED);
    try {
      runner.entered(Phase.ANALYSING, Tally.NONE);
      RunOutline outline = runner.steps().analyse(run);
      Run planned = new Run(outline.runId(), job);
      run = planned;
      runner.sinkHolds(SinkContents.unknown(job));
      runner.planned(outline);
      ReplicationResult result = runner.holding(planned, () -> load(planned, outline));
      Optional.ofNullable(result.sink()).ifPresent(runner::sinkHolds);
      runner.steps().finish(planned);
      return result;
    } catch (RuntimeException failure) {
      Run failed = run;
      runner.windUp(
          () ->
              Optional.ofNullable(runner.steps().abandon(failed, runner.endingOf(failure)))
                  .ifPresent(runner::sinkHolds));
      throw failure;
    }
  }

  private ReplicationResult load(Run run, RunOutline outline) {
    Tally done = outline.done();
    runner.entered(Phase.PREPARING, done);
    runner.steps().prepare(run);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      runner.entered(Phase.COPYING, done);
      runner.copyPending(run, outline);
      Audit audit = runner.steps().audit(run);
      done = audit.done();
      if (audit.complete()) {
        runner.entered(Phase.PUBLISHING, done);
        ReplicationResult result = runner.steps().publish(run);
        if (result != null) {
          return result;
        }
      }
    }
    throw new StepFailure(
        StepFailure.Kind.TRANSIENT,
        "Tables had to start over "
            + MOST_PASSES
            + " times, because the source's snapshot or the sink's staged rows kept being lost.");
  }
}
