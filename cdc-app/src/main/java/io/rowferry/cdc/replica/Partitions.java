package io.rowferry.cdc.replica;

import io.rowferry.cdc.log.SourceTable;
import java.util.Map;
import java.util.Optional;

/** Finds the changes of a table's partitions that add or remove rows behind the log's back. */
final class Partitions {
  private Partitions() {}

  /**
   * What was done, as the verb of {@code ALTER TABLE t ... PARTITION}. A detach counts as a drop.
   */
  static Optional<String> unloggedChange(SourceTable before, SourceTable now) {
    Map<String, SourceTable.Partition> known = before.partitions();
    Map<String, SourceTable.Partition> present = now.partitions();
    if (known == null || present == null) {
      return Optional.empty();
    }
    if (!present.keySet().containsAll(known.keySet())) {
      return Optional.of("DROP");
    }
    for (Map.Entry<String, SourceTable.Partition> partition : present.entrySet()) {
      SourceTable.Partition old = known.get(partition.getKey());
      if (old == null && !partition.getValue().logged()) {
        return Optional.of("ATTACH");
      }
      if (old != null && !old.version().equals(partition.getValue().version())) {
        return Optional.of("TRUNCATE");
      }
    }
    return Optional.empty();
  }

  static boolean lacks(SourceTable table, String partition) {
    Map<String, SourceTable.Partition> known = table.partitions();
    return known != null && !known.containsKey(partition);
  }
}
