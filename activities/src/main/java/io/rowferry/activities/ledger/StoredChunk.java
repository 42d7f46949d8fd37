package io.rowferry.activities.ledger;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A finished chunk in the ledger. */
record StoredChunk(
    long rows,
    long bytes,
    long rejected,
    String snapshot,
    @Nullable String checksum,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable Map<String, Long> changed) {
  static StoredChunk of(Ledger.Copied copied) {
    return new StoredChunk(
        copied.rows(),
        copied.bytes(),
        copied.rejected(),
        copied.instant(),
        copied.checksum(),
        copied.changed());
  }

  Ledger.Copied restore() {
    return new Ledger.Copied(
        rows,
        bytes,
        rejected,
        snapshot,
        requireNonNullElse(checksum, ""),
        requireNonNullElse(changed, Map.of()));
  }
}
