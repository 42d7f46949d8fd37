package io.rowferry.activities.local;

import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Runner;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationRunner;
import io.rowferry.workflows.run.WorkTotals;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs the steps on local threads instead of as Temporal activities. */
final class LocalRunner implements Runner {
  private final Retries retries;
  private final VerificationRunner verifier;
  private final ProgressListener listener;
  private final Attempt scope;
  private final String planKey = UUID.randomUUID().toString();
  private boolean planned;
  private SinkContents sink = SinkContents.UNTOUCHED;
  private WorkTotals done = WorkTotals.NONE;

  LocalRunner(
      Retries retries, VerificationRunner verifier, ProgressListener listener, Attempt scope) {
    this.verifier = verifier;
    this.retries = retries;
    this.listener = listener;
    this.scope = scope;
  }

  @Override
  public ReplicationSteps steps() {
    return new RetriedSteps(retries, scope);
  }

  @Override
  public String planKey() {
    return planKey;
  }

  @Override
  public void planned(RunOutline outline) {
    planned = true;
    listener.planned(outline);
  }

  @Override
  public void entered(Phase phase, WorkTotals inLedger) {
    done = inLedger;
    listener.entered(phase, inLedger);
  }

  @Override
  public <T> T whileHolding(Run run, Supplier<T> body) {
    Attempt holder = new Attempt();
    CompletableFuture<Void> held =
        CompletableFuture.runAsync(
            () -> new RetriedSteps(retries, holder).hold(run),
            work -> new Thread(work, "rowferry-hold").start());
    try {
      return body.get();
    } finally {
      holder.cancel();
      // A permanent failure of the holder also stops the other steps, which report it.
      held.exceptionally(failure -> null).join();
    }
  }

  @Override
  public void copyPending(Run run, RunOutline outline) {
    LocalChunkWindow window = new LocalChunkWindow(retries, listener, run, done);
    scope.stoppable(window::cancel, () -> window.copy(Math.min(outline.window(), outline.tasks())));
  }

  @Override
  public VerificationRunner verifier() {
    return verifier;
  }

  @Override
  public void setSinkContents(SinkContents contents) {
    sink = contents;
  }

  SinkContents sink() {
    return sink;
  }

  @Override
  public CleanupMode cleanupModeFor(RuntimeException failure) {
    boolean refused =
        !scope.isCancelled()
            && failure instanceof StepFailure step
            && step.kind() == StepFailure.Kind.PERMANENT;
    return refused ? CleanupMode.REFUSED : CleanupMode.INTERRUPTED;
  }

  @Override
  public void cleanUp(Runnable action) {
    // A failed analysis took no lease, and its host may be unreachable.
    if (!planned && !scope.isCancelled()) {
      return;
    }
    listener.entered(Phase.CLEANING_UP, done);
    try {
      action.run();
    } catch (RuntimeException failure) {
      listener.warned(
          "The run could not be cleaned up; the next run or 'rowferry cleanup' will do it. "
              + failure.getMessage());
    }
  }
}
