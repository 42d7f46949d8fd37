package io.rowferry.activities.snapshot;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;

/** A snapshot that any session can join by its id, for as long as the exporting session lives. */
record ExportedSnapshot(SourceSession session, String id, String instant) implements OpenSnapshot {
  static ExportedSnapshot of(SourceSession session, SnapshotScope scope) {
    Snapshots snapshots = session.get(Snapshots.class);
    String id = snapshots.export(scope.tables());
    return new ExportedSnapshot(
        session, id, snapshots.version().map(LedgerText::digest).orElse(id));
  }

  @Override
  public void checkAlive() {
    session.get(Snapshots.class).checkAlive();
  }

  @Override
  public boolean hasExpired() {
    return session.get(Snapshots.class).hasExpired();
  }

  /** Does nothing. The caller that opened the session closes it. */
  @Override
  public void close() {}
}
