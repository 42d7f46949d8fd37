package io.rowferry.activities.ledger;

/** A finished chunk in the ledger. */
record StoredChunk(long rows, long bytes, long rejected, String snapshot) {
  static StoredChunk of(Ledger.Copied copied) {
    return new StoredChunk(copied.rows(), copied.bytes(), copied.rejected(), copied.snapshot());
  }

  Ledger.Copied restore() {
    return new Ledger.Copied(rows, bytes, rejected, snapshot);
  }
}
