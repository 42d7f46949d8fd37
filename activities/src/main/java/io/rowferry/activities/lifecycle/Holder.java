package io.rowferry.activities.lifecycle;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.Roster;
import io.rowferry.activities.ledger.SnapshotNote;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Stores;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.workflows.run.Run;
import java.util.Optional;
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
      do {
        attempt.pause(Roster.PULSE);
      } while (beat(null));
      return;
    }
    try {
      stores.reading(
          run.job().source(),
          attempt,
          source -> holdSnapshot(source.snapshots().orElseThrow(), plan.get()));
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT && !attempt.isCancelled()) {
        beat(SnapshotNote.failed(e.reason()));
      }
      throw e;
    }
  }

  private String holdSnapshot(Snapshots snapshots, RunPlan plan) {
    String snapshot = snapshots.export(plan.locked());
    while (beat(snapshot)) {
      attempt.pause(Roster.PULSE);
      snapshots.checkAlive();
    }
    return snapshot;
  }

  /**
   * Checks the note at every beat, since a holder that was taken for dead may have written its own.
   * An outage of the sink is sat out here: failing would lose the snapshot for nothing.
   */
  private boolean beat(@Nullable String note) {
    try {
      return stores.writing(
          run.job().sink(),
          attempt,
          sink -> {
            sink.locks().enter(run.id(), "hold");
            if (!new Roster(sink).beat(run.id())) {
              return false;
            }
            Ledger ledger = new Ledger(sink, run.id());
            if (note != null && !ledger.note(SnapshotNote.NAME).orElse("").equals(note)) {
              ledger.putNote(SnapshotNote.NAME, note);
              new Auditor(run, sink).restartStale();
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
