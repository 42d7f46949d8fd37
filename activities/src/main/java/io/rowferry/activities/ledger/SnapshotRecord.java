package io.rowferry.activities.ledger;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SnapshotScope;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The ledger record through which a run's snapshot holder tells the chunks what to read. A run that
 * shares no snapshot has no such record. Removing it lets the holder close the snapshot.
 *
 * @param id null until a snapshot is open; empty once the run has given up on snapshots
 * @param instant the value that is recorded with each chunk that reads the snapshot
 * @param recheck whether finished chunks may be from another instant. No chunk is copied until they
 *     have been compared with this snapshot, since rows from two instants could violate a unique
 *     key.
 * @param unlocked whether chunks may read tables that the holder has not locked against rewrites
 * @param failure why no snapshot can be opened
 */
public record SnapshotRecord(
    @Nullable String id,
    String instant,
    boolean recheck,
    boolean unlocked,
    @Nullable String failure) {
  private static final String NAME = "snapshot";
  private static final String VERSION_1_FAILURE = "failed: ";

  record StoredSnapshot(
      @Nullable String id,
      String instant,
      boolean recheck,
      boolean unlocked,
      @Nullable String failure) {}

  public static SnapshotRecord awaited(boolean recheck) {
    return new SnapshotRecord(null, "", recheck, false, null);
  }

  /** Describes a snapshot that no holder of this run keeps open. */
  public static SnapshotRecord unheld(String id) {
    return new SnapshotRecord(id, id, false, true, null);
  }

  public static Optional<SnapshotRecord> of(Ledger ledger) {
    return ledger.value(NAME).map(SnapshotRecord::parse);
  }

  public static void remove(Ledger ledger) {
    ledger.removeValue(NAME);
  }

  /** Changes the record under a lock. Returns false if the run has no such record. */
  public static boolean change(Ledger ledger, UnaryOperator<SnapshotRecord> change) {
    Optional<SnapshotRecord> snapshotRecord = ledger.lockValue(NAME).map(SnapshotRecord::parse);
    snapshotRecord
        .map(change)
        .filter(changed -> !changed.equals(snapshotRecord.get()))
        .ifPresent(changed -> changed.store(ledger));
    return snapshotRecord.isPresent();
  }

  /** Returns the record to store after the holder has opened a snapshot. */
  public SnapshotRecord followedBy(String newId, String newInstant, SnapshotScope scope) {
    return new SnapshotRecord(
        newId,
        newInstant,
        recheck || (id != null && !instant.equals(newInstant)),
        scope.readsOthers(),
        null);
  }

  public SnapshotRecord withRecheck(boolean needed) {
    return new SnapshotRecord(id, instant, needed, unlocked, failure);
  }

  public SnapshotRecord failed(String reason) {
    return new SnapshotRecord(id, instant, recheck, unlocked, reason);
  }

  /** Returns the snapshot's id, or empty if it is not open yet. */
  public Optional<String> snapshot() {
    if (failure != null) {
      throw StoreException.permanent("The source's snapshot failed: " + failure);
    }
    return Optional.ofNullable(id);
  }

  public void store(Ledger ledger) {
    ledger.putValue(
        NAME, LedgerFormat.write(new StoredSnapshot(id, instant, recheck, unlocked, failure)));
  }

  /** In version 1, the record is the word "awaited", a failure, or the snapshot's id. */
  private static SnapshotRecord parse(String text) {
    if (text.startsWith("{")) {
      StoredSnapshot stored = LedgerFormat.read(text, StoredSnapshot.class);
      return new SnapshotRecord(
          stored.id(), stored.instant(), stored.recheck(), stored.unlocked(), stored.failure());
    }
    if (text.startsWith(VERSION_1_FAILURE)) {
      return awaited(false).failed(text.substring(VERSION_1_FAILURE.length()));
    }
    return text.equals("awaited") ? awaited(false) : unheld(text);
  }
}
