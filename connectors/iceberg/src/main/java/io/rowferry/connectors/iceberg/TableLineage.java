package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.table.TableName;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateProperties;

/**
 * Tells whether a table's current snapshot still descends from the last one that Rowferry made.
 * Both the table's properties and the ledger name that snapshot. The properties change together
 * with it, and the ledger also outlasts a return to an older metadata file.
 *
 * @param last the snapshot that the table must have
 */
record TableLineage(IcebergTable table, StoredHead last) {
  /** The sequence number and the id of the last snapshot that Rowferry made. */
  private static final String LAST_SNAPSHOT = "rowferry.snapshot";

  /** The id of the last snapshot that the table lost, once Rowferry has written to it again. */
  private static final String LOST_SNAPSHOT = "rowferry.lost-snapshot";

  private static final long NONE = -1;

  /** The last snapshot that Rowferry made in the table with this UUID. */
  record StoredHead(int version, String uuid, long sequence, long snapshot) {}

  /** Empty if there is no such table. */
  static Optional<TableLineage> find(Warehouse warehouse, TableName name) {
    // The ledger is written after the table, so in this order it is never the newer of the two.
    Optional<StoredHead> recorded =
        warehouse
            .records()
            .get(key(name), LedgerStorage.Lock.NONE)
            .map(text -> IcebergJson.read(text, StoredHead.class));
    return warehouse
        .find(name)
        .map(
            table -> {
              StoredHead own = headOf(table.metadata());
              return new TableLineage(
                  table,
                  recorded
                      .filter(head -> head.uuid().equals(own.uuid()))
                      .filter(head -> head.sequence() >= own.sequence())
                      .orElse(own));
            });
  }

  /** Notes in the ledger the snapshot that Rowferry has just committed. */
  static void record(JournalLedgerStorage records, TableName name, TableMetadata committed) {
    records.put(key(name), IcebergJson.write(headOf(committed)));
  }

  static void forget(JournalLedgerStorage records, TableName name) {
    records.delete(key(name));
  }

  /** Each rollback gives a new id, and later commits keep it. */
  String id() {
    return table.metadata().uuid() + lostSnapshot().map(lost -> " without " + lost).orElse("");
  }

  /** Adds the properties that must be committed together with this new snapshot. */
  UpdateProperties extend(UpdateProperties properties, Snapshot snapshot) {
    lostSnapshot().ifPresent(lost -> properties.set(LOST_SNAPSHOT, lost));
    return properties.set(LAST_SNAPSHOT, snapshot.sequenceNumber() + " " + snapshot.snapshotId());
  }

  private Optional<String> lostSnapshot() {
    return hasLastSnapshot()
        ? Optional.ofNullable(table.metadata().properties().get(LOST_SNAPSHOT))
        : Optional.of(String.valueOf(last.snapshot()));
  }

  /** False also if the snapshots in between have expired, because they may hide a rollback. */
  private boolean hasLastSnapshot() {
    TableMetadata metadata = table.metadata();
    for (Snapshot snapshot = metadata.currentSnapshot();
        snapshot != null;
        snapshot = snapshot.parentId() == null ? null : metadata.snapshot(snapshot.parentId())) {
      if (snapshot.snapshotId() == last.snapshot()
          || Objects.equals(snapshot.parentId(), last.snapshot())) {
        return true;
      }
    }
    return last.snapshot() == NONE;
  }

  private static StoredHead headOf(TableMetadata metadata) {
    String[] words = metadata.property(LAST_SNAPSHOT, "0 " + NONE).split(" ", -1);
    return new StoredHead(
        IcebergJson.VERSION, metadata.uuid(), Long.parseLong(words[0]), Long.parseLong(words[1]));
  }

  private static LedgerStorage.Key key(TableName table) {
    return new LedgerStorage.Key(
        "iceberg", "head", IcebergJson.digest(table.schema() + "/" + table.name()));
  }
}
