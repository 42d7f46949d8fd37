package io.rowferry.workflows.run;

import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The order of a replication's steps. */
public final class Replication {
  /** Each lost snapshot costs two passes: one rechecks the finished chunks, one copies the rest. */
  private static final int MAX_PASSES = 50;

  /** The result of a published run, and the snapshot that its rows came from. */
  private record Published(ReplicationResult result, @Nullable SourceSnapshot snapshot) {}

  /** What follows the load. */
  public interface Sequel {
    /** Called while the ledger still records the run, so that a crash here leaves it to resume. */
    default void published(ReplicationResult result) {}

    /**
     * Called after the run has released its leases. If the job verifies, the copy's snapshot stays
     * open until this returns.
     */
    ReplicationResult released(ReplicationResult result, Run reading);

    /** Whether a cancelled run is left for a resume, instead of being cleaned up. */
    default boolean keepsChunksWhenCancelled() {
      return false;
    }
  }

  private final Runner runner;
  private boolean finished;

  public Replication(Runner runner) {
    this.runner = runner;
  }

  /**
   * Runs the job. Verification comes after the run has released its leases, so that a repair can
   * take them. If the copy's snapshot is still open, the hold step keeps it open until the
   * comparison ends.
   */
  public ReplicationResult run(String newRunId, Job job) {
    return run(new Run(newRunId, job, runner.planKey(), null), this::verify);
  }

  /** Runs the job, with other work in place of its verification. */
  public ReplicationResult run(Run unplanned, Sequel sequel) {
    Run run = unplanned;
    Job job = run.job();
    runner.setSinkContents(SinkContents.UNTOUCHED);
    try {
      runner.entered(Phase.ANALYSING, WorkTotals.NONE);
      RunOutline outline = runner.steps().analyse(run);
      Run planned = run.plannedAs(outline);
      run = planned;
      runner.setSinkContents(SinkContents.unknown(job));
      runner.planned(outline);
      Published published =
          runner.whileHolding(
              planned,
              () -> {
                Published loaded = load(planned, outline);
                boolean keepsSnapshot = job.verifies() && loaded.snapshot() != null;
                return keepsSnapshot
                    ? new Published(finish(planned, loaded, sequel), loaded.snapshot())
                    : loaded;
              });
      return finished ? published.result() : finish(planned, published, sequel);
    } catch (RuntimeException failure) {
      Run failed = run;
      if (!finished) {
        runner.cleanUp(
            () ->
                Optional.ofNullable(runner.steps().abandon(failed, cleanupMode(failure, sequel)))
                    .ifPresent(runner::setSinkContents));
      }
      throw failure;
    }
  }

  private CleanupMode cleanupMode(RuntimeException failure, Sequel sequel) {
    CleanupMode mode = runner.cleanupModeFor(failure);
    return mode == CleanupMode.CANCELLED && sequel.keepsChunksWhenCancelled()
        ? CleanupMode.INTERRUPTED
        : mode;
  }

  private ReplicationResult finish(Run run, Published published, Sequel sequel) {
    ReplicationResult result = published.result();
    Optional.ofNullable(result.sink()).ifPresent(runner::setSinkContents);
    sequel.published(result);
    runner.steps().finish(run);
    finished = true;
    return sequel.released(result, run.reading(published.snapshot()));
  }

  private ReplicationResult verify(ReplicationResult result, Run run) {
    if (!run.job().verifies()) {
      return result;
    }
    runner.entered(Phase.VERIFYING, result.totals());
    VerificationResult verification = new Verification(runner.verifier()).run(run);
    Comparison found = verification.found();
    return found.snapshotLost() && found.differingTables() > 0
        ? result
            .withVerification(verification)
            .withWarning(
                Severity.DATA,
                "The copy's snapshot was lost, so the sink was compared with the source as it is now. The differences may be later writes to the source.")
        : result.withVerification(verification);
  }

  private Published load(Run run, RunOutline outline) {
    WorkTotals done = outline.done();
    runner.entered(Phase.PREPARING, done);
    runner.steps().prepare(run);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      runner.entered(Phase.COPYING, done);
      runner.copyPending(run, outline);
      AuditResult audit = runner.steps().audit(run);
      done = audit.done();
      if (audit.complete()) {
        runner.entered(Phase.PUBLISHING, done);
        ReplicationResult result = runner.steps().publish(run);
        if (result != null) {
          return new Published(result, audit.snapshot());
        }
      }
    }
    throw new StepFailure(
        StepFailure.Kind.TRANSIENT,
        "The copy was still incomplete after "
            + MAX_PASSES
            + " passes, because the source's snapshot or the sink's staged rows kept being lost.");
  }
}
