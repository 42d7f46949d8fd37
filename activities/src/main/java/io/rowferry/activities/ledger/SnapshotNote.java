package io.rowferry.activities.ledger;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import java.util.Optional;

/**
 * The note by which a run's holder tells its chunks what to join. A run that shares no snapshot has
 * none.
 */
public final class SnapshotNote {
  public static final String NAME = "snapshot";
  public static final String AWAITED = "awaited";
  private static final String FAILED = "failed: ";

  private SnapshotNote() {}

  /** Joins the snapshot that the job itself names, which needs no note. */
  public static void joinHanded(SourceSession source, String handed) {
    Snapshots snapshots =
        source
            .snapshots()
            .orElseThrow(
                () ->
                    StoreException.permanent(
                        "This source cannot join another session's snapshot."));
    if (!snapshots.join(handed)) {
      throw StoreException.permanent(
          "The snapshot "
              + handed
              + " does not exist; its owner must keep it open until the run ends.");
    }
  }

  /** Says that no snapshot will come. */
  public static String failed(String reason) {
    return FAILED + reason;
  }

  /** Empty while it is awaited. */
  public static Optional<String> snapshot(String note) {
    if (note.startsWith(FAILED)) {
      throw StoreException.permanent("The source's snapshot " + note);
    }
    return note.equals(AWAITED) ? Optional.empty() : Optional.of(note);
  }
}
