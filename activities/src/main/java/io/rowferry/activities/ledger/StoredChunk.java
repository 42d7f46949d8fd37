package io.rowferry.activities.ledger;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** A finished chunk in the ledger. */
record StoredChunk(
    long rows, long bytes, long rejected, String snapshot, @Nullable String checksum) {
  static StoredChunk of(Ledger.Copied copied) {
    return new StoredChunk(
        copied.rows(), copied.bytes(), copied.rejected(), copied.instant(), copied.checksum());
  }

  Ledger.Copied restore() {
    return new Ledger.Copied(rows, bytes, rejected, snapshot, requireNonNullElse(checksum, ""));
  }
}
