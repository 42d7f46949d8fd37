package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.follow.LiveMigrations;
import io.rowferry.activities.follow.LiveState;
import io.rowferry.activities.migration.HeldBackObjects;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.cutover.CutoverResult;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What follows the decision. Every part is safe to repeat, and the cutover answers that it is safe
 * only after the target is ready.
 */
record CutoverCompletion(LiveMigration live, List<String> accepted) {
  private static final int RELEASE_SECONDS = 5;

  /** The answer for a cutover that an earlier attempt has decided. */
  CutoverResult repeat() {
    LiveMigrations migrations = new LiveMigrations(live.stores(), live.attempt());
    if (migrations
        .next(live)
        .filter(next -> next.state().stage() == LiveState.Stage.CUT_OVER)
        .isPresent()) {
      throw StoreException.permanent(
          "This cutover was rolled back later, so the source is the database in use. To move again, clean up and start a new migration.");
    }
    CutoverLedger.StoredCutover decided = decided();
    Set<String> warnings = new TreeSet<>();
    Long pause = decided.pauseMillis();
    if (pause == null) {
      pause = finish(new HeldBackObjects(live).prepare(), warnings);
    } else {
      releaseLog(warnings);
    }
    return new CutoverResult(
        true,
        pause,
        decided.fenced(),
        live.state().next() != null,
        true,
        List.of(),
        List.copyOf(warnings),
        null,
        0);
  }

  /** Opens the target for writes, and returns the length of the pause. */
  long finish(HeldBackObjects.Prepared triggers, Set<String> warnings) {
    CutoverLedger ledger = new CutoverLedger(live);
    return StepFailures.at(
        "The cutover is decided, but the target is not ready for writes until the same command has succeeded",
        () -> {
          CutoverLedger.StoredCutover decided = decided();
          new HeldBackObjects.Prepared(live, triggers.preamble(), triggers.triggers()).create();
          TruncationCheck truncations = TruncationCheck.of(live, decided, accepted);
          truncations.run();
          new TargetGuard(live, decided.target()).open().ifPresent(warnings::add);
          releaseLog(warnings);
          // Removing the fence takes time, in which the source can still be truncated.
          truncations.run();
          return ledger.complete(Math.max(0, System.currentTimeMillis() - decided.pausedAt()));
        });
  }

  /** The application is waiting, and the old database may be gone, so a failure is a warning. */
  private void releaseLog(Set<String> warnings) {
    try {
      live.within(Deadline.after(RELEASE_SECONDS).newAttempt()).endStream();
    } catch (StoreException | StepFailure e) {
      warnings.add(
          "The source may still keep its log for this migration. Run the same command again to release it. "
              + e.getMessage());
    }
  }

  private CutoverLedger.StoredCutover decided() {
    return new CutoverLedger(live)
        .read()
        .orElseThrow(() -> StoreException.permanent("The live migration has been cleaned up."));
  }
}
