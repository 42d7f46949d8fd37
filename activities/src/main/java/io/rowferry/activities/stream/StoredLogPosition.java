package io.rowferry.activities.stream;

import io.rowferry.connectors.change.LogPosition;
import java.util.Map;

/** A stored {@link LogPosition}. */
public record StoredLogPosition(String order, Map<String, Object> offset) implements StreamRecord {
  public static StoredLogPosition of(LogPosition position) {
    return new StoredLogPosition(position.order(), position.offset());
  }

  public LogPosition restore() {
    return new LogPosition(order, offset);
  }
}
