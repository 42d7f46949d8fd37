package io.rowferry.activities.stream.apply;

import io.rowferry.activities.ledger.StoredName;
import io.rowferry.activities.stream.StoredCapturedTable;
import io.rowferry.activities.stream.StreamRecord;

/** A {@link ReplicatedTable} in the ledger. */
record StoredReplicatedTable(
    String since,
    StoredCapturedTable source,
    StoredName sink,
    String from,
    String settled,
    long next)
    implements StreamRecord {
  static StoredReplicatedTable of(ReplicatedTable table) {
    return new StoredReplicatedTable(
        table.since(),
        StoredCapturedTable.of(table.source()),
        StoredName.of(table.sink()),
        table.from(),
        table.settled(),
        table.next());
  }

  ReplicatedTable restore() {
    return new ReplicatedTable(since, source.restore(), sink.restore(), from, settled, next);
  }
}
