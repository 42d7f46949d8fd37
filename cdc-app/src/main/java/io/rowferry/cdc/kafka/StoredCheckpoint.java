package io.rowferry.cdc.kafka;

import io.rowferry.activities.stream.StoredLogPosition;
import io.rowferry.activities.stream.StreamRecord;
import java.util.Map;

/** A {@link StoredState.Checkpoint} in the state topic. */
public record StoredCheckpoint(StoredLogPosition position, Map<String, Long> beyond)
    implements StreamRecord {
  public static StoredCheckpoint of(StoredState.Checkpoint checkpoint) {
    return new StoredCheckpoint(StoredLogPosition.of(checkpoint.position()), checkpoint.beyond());
  }

  StoredState.Checkpoint restore() {
    return new StoredState.Checkpoint(position.restore(), beyond);
  }
}
