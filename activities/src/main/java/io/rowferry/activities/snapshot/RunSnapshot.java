package io.rowferry.activities.snapshot;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.RunRegistry;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.Run;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** Finds a run's snapshot through its record in the ledger. */
public record RunSnapshot(Run run, StorePools stores, Attempt attempt) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(25);
  private static final int MAX_POLLS = 2400;

  /**
   * Waits for the holder, which may be starting or moving to another worker, and passes its record
   * to {@code use}. If that finds the snapshot lost, it returns empty and is called again. Call
   * this before the sink's session has written anything.
   */
  public <T> T await(SinkSession sink, Function<SnapshotRecord, Optional<T>> use) {
    String external = run.job().source().snapshot();
    if (external != null) {
      return use.apply(SnapshotRecord.unheld(external))
          .orElseThrow(() -> SnapshotReads.externalIsGone(external));
    }
    Ledger ledger = new Ledger(sink, run.id());
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      SnapshotRecord snapshotRecord =
          SnapshotRecord.of(ledger).orElse(SnapshotRecord.unheld(SnapshotReads.PRESENT));
      Optional<T> result = snapshotRecord.snapshot().flatMap(id -> use.apply(snapshotRecord));
      if (result.isPresent()) {
        return result.get();
      }
      if (!new RunRegistry(sink).isRunning(run.id())) {
        throw Leases.lost();
      }
      sink.rollback();
      attempt.pause(POLL_INTERVAL);
    }
    throw StoreException.retryable(
        "No snapshot of the source has been opened for a minute; another session may hold a lock on a table.");
  }

  /**
   * Whether another process holds the snapshot. The next pass then sends the tasks to that process.
   */
  public boolean isHeldElsewhere(SnapshotRecord snapshotRecord) {
    return worker(snapshotRecord)
        .filter(worker -> !worker.equals(stores.heldSnapshots().process()))
        .isPresent();
  }

  public static Optional<String> worker(SnapshotRecord snapshotRecord) {
    return Optional.ofNullable(snapshotRecord.id()).flatMap(HeldSnapshots::holderOf);
  }

  public SnapshotReads reads() {
    return new SnapshotReads(run.job().source(), stores, attempt);
  }
}
