package io.rowferry.activities.ledger;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SnapshotScope;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The note by which a run's holder tells its chunks what to read. A run that shares no snapshot has
 * none, and removing it lets the holder close the snapshot.
 *
 * @param id null while it is awaited; empty once the server has given up on snapshots for this run
 * @param instant what a chunk that reads the snapshot is recorded with
 * @param recheck whether finished chunks may be of another instant. No chunk is copied until they
 *     have been compared with this snapshot, since rows of two instants could break a unique key.
 * @param unlocked whether chunks may read tables that the holder has not locked against rewriting
 * @param failure why no snapshot will come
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

  /** For a snapshot that no holder keeps. */
  public static SnapshotRecord unheld(String id) {
    return new SnapshotRecord(id, id, false, true, null);
  }

  public static Optional<SnapshotRecord> of(Ledger ledger) {
    return ledger.value(NAME).map(SnapshotRecord::parse);
  }

  public static void remove(Ledger ledger) {
    ledger.removeValue(NAME);
  }

  /** Changes the note so that no other session's change is lost. False if the run has none. */
  public static boolean change(Ledger ledger, UnaryOperator<SnapshotRecord> change) {
    Optional<SnapshotRecord> snapshotRecord = ledger.lockValue(NAME).map(SnapshotRecord::parse);
    snapshotRecord
        .map(change)
        .filter(changed -> !changed.equals(snapshotRecord.get()))
        .ifPresent(changed -> changed.store(ledger));
    return snapshotRecord.isPresent();
  }

  /** The note that follows this one when the holder has opened a snapshot. */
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

  /** Empty while it is awaited. */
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

  /** In version 1 the note is a word, a failure, or the snapshot's id. */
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
