package io.rowferry.cdc.kafka;

import io.rowferry.activities.stream.StoredCapturedTable;
import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.connectors.change.CapturedTable;
import java.util.Map;

/** A {@link StoredState.Partitioning} in the state topic. */
public record StoredPartitioning(Map<String, StoredCapturedTable.StoredPartition> partitions)
    implements StreamRecord {
  public static StoredPartitioning of(Map<String, CapturedTable.Partition> partitions) {
    return new StoredPartitioning(StoredCapturedTable.StoredPartition.of(partitions));
  }

  StoredState.Partitioning restore() {
    return new StoredState.Partitioning(StoredCapturedTable.StoredPartition.restore(partitions));
  }
}
