package io.rowferry.activities.stream.apply;

import io.rowferry.activities.ledger.StoredName;
import io.rowferry.activities.stream.StreamRecord;

/** A {@link ReplicaLedger.DeadLetter} in the ledger. */
record StoredDeadLetter(long offset, StoredName table, String key, String row, String cause)
    implements StreamRecord {
  static StoredDeadLetter of(ReplicaLedger.DeadLetter letter) {
    return new StoredDeadLetter(
        letter.offset(), StoredName.of(letter.table()), letter.key(), letter.row(), letter.cause());
  }

  ReplicaLedger.DeadLetter restore() {
    return new ReplicaLedger.DeadLetter(offset, table.restore(), key, row, cause);
  }
}
