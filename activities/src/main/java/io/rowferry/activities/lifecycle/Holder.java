package io.rowferry.activities.lifecycle;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.Roster;
import io.rowferry.activities.ledger.SnapshotNote;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.snapshot.OpenSnapshot;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Stores;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.workflows.job.Cap;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keeps a run's pulse going, and its snapshot open, until the run ends. */
public final class Holder {
  private final Run run;
  private final Stores stores;
  private final Attempt attempt;

  public Holder(Run run, Stores stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
  }

  public void hold() {
    Optional<RunPlan> plan =
        stores.writing(run.job().sink(), attempt, sink -> new Ledger(sink, run.id()).findPlan());
    if (plan.isEmpty()) {
      return;
    }
    if (!plan.get().sharesSnapshot() || run.job().source().snapshot() != null) {
      keepPulse(null);
      return;
    }
    try {
      RunOutline outline = plan.get().outline();
      int readers =
          Cap.threads(
              run.job(),
              Math.min(requireNonNullElse(run.job().jobs(), outline.window()), outline.tasks()));
      boolean expired =
          new SnapshotReads(run.job().source(), stores, attempt)
              .open(
                  plan.get().scope(),
                  readers,
                  run.id(),
                  snapshot -> holdUntilExpiry(snapshot, plan.get().scope()));
      if (expired && run.job().requireSnapshot()) {
        throw StoreException.permanent(
            "The server no longer keeps it. In MongoDB, raise minSnapshotHistoryWindowInSeconds to the length of the copy.");
      }
      if (expired) {
        keepPulse(note -> SnapshotNote.unheld(SnapshotReads.PRESENT));
      }
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT && !attempt.isCancelled()) {
        beat(note -> note.failed(e.reason()));
      }
      throw e;
    }
  }

  private void keepPulse(@Nullable UnaryOperator<SnapshotNote> change) {
    do {
      attempt.pause(Roster.PULSE);
    } while (beat(change));
  }

  /** False if the run ended first. */
  private boolean holdUntilExpiry(OpenSnapshot snapshot, SnapshotScope scope) {
    while (!snapshot.hasExpired()) {
      if (!beat(note -> note.followedBy(snapshot.id(), snapshot.instant(), scope))) {
        // A verification comes when the ledger is cleared. Whoever runs it cancels this afterwards.
        while (run.job().verifies()) {
          attempt.pause(Roster.PULSE);
          snapshot.checkAlive();
        }
        return false;
      }
      attempt.pause(Roster.PULSE);
      snapshot.checkAlive();
    }
    return true;
  }

  /**
   * Checks the note at every beat, since a holder that was taken for dead may have written its own.
   * An outage of the sink is sat out here: failing would lose the snapshot for nothing.
   */
  private boolean beat(@Nullable UnaryOperator<SnapshotNote> change) {
    try {
      return stores.writing(
          run.job().sink(),
          attempt,
          sink -> {
            sink.locks().enter(run.id(), "hold");
            if (!new Roster(sink).beat(run.id())) {
              return false;
            }
            if (change != null) {
              SnapshotNote.change(new Ledger(sink, run.id()), change);
            }
            sink.commitLazily();
            return true;
          });
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return true;
    }
  }
}
