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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What follows the decision. Every part is safe to repeat, and the cutover answers that it is safe
 * only after the target is ready.
 */
record CutoverCompletion(LiveMigration live) {
  /** The limit for each thing that is removed. The application is waiting for the answer. */
  private static final int RELEASE_SECONDS = 5;

  private static final String FENCE_LEFT =
      "Parts of the target's fence could not be dropped in time, as when a transaction keeps a table in use. They refuse nothing. Run the same command again to drop them.";

  /** The answer for a cutover that an earlier attempt has decided. */
  CutoverResult repeat() {
    Optional<LiveMigration> next = new LiveMigrations(live.stores(), live.attempt()).next(live);
    if (next.filter(back -> back.state().stage() == LiveState.Stage.CUT_OVER).isPresent()) {
      throw StoreException.permanent(
          "This cutover was rolled back later, so the source is the database in use. To move again, clean up and start a new migration.");
    }
    CutoverLedger.StoredCutover decided = decided();
    Set<String> warnings = new TreeSet<>();
    Long pause = decided.pauseMillis();
    if (pause == null) {
      pause = finish(new HeldBackObjects(live).prepare(), warnings);
    } else {
      // Once a rollback has begun, the fence is that rollback's.
      if (next.flatMap(back -> new CutoverLedger(back).read()).isEmpty()) {
        removeFence(decided, warnings);
      }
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
          triggers.create(live);
          new TargetGuard(live, decided.target()).open();
          removeFence(decided, warnings);
          releaseLog(warnings);
          return ledger.complete(Math.max(0, System.currentTimeMillis() - decided.pausedAt()));
        });
  }

  /** Each table that a reader holds costs a wait, and the application does not need this. */
  private void removeFence(CutoverLedger.StoredCutover decided, Set<String> warnings) {
    try {
      if (new TargetGuard(briefly(), decided.target()).removeOpened().isPresent()) {
        warnings.add(FENCE_LEFT);
      }
    } catch (StoreException | StepFailure e) {
      warnings.add(FENCE_LEFT);
    }
  }

  /** The old database may be gone, so a failure is a warning. */
  private void releaseLog(Set<String> warnings) {
    try {
      briefly().endStream();
    } catch (StoreException | StepFailure e) {
      warnings.add(
          "The source may still keep its log for this migration. Run the same command again to release it. "
              + e.getMessage());
    }
  }

  private LiveMigration briefly() {
    return live.within(Deadline.after(RELEASE_SECONDS).newAttempt());
  }

  private CutoverLedger.StoredCutover decided() {
    return new CutoverLedger(live)
        .read()
        .orElseThrow(() -> StoreException.permanent("The live migration has been cleaned up."));
  }
}
