package io.rowferry.connectors.change;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds the changes of a table's partitions that add or remove rows without logging them. */
public final class Partitions {
  private Partitions() {}

  public static List<String> unloggedChanges(CapturedTable before, CapturedTable now) {
    Map<String, CapturedTable.Partition> known = before.partitions();
    Map<String, CapturedTable.Partition> present = now.partitions();
    return known == null || present == null ? List.of() : unloggedChanges(known, present);
  }

  /** What was done, as verbs of {@code ALTER TABLE t ... PARTITION}. A detach counts as a drop. */
  public static List<String> unloggedChanges(
      Map<String, CapturedTable.Partition> known, Map<String, CapturedTable.Partition> present) {
    Set<String> verbs = new TreeSet<>();
    if (!present.keySet().containsAll(known.keySet())) {
      verbs.add("DROP");
    }
    present.forEach(
        (id, partition) -> {
          CapturedTable.Partition old = known.get(id);
          if (old == null && !partition.logged()) {
            verbs.add("ATTACH");
          } else if (old != null && !old.version().equals(partition.version())) {
            verbs.add("TRUNCATE");
          }
        });
    return List.copyOf(verbs);
  }

  public static boolean lacks(CapturedTable table, String partition) {
    Map<String, CapturedTable.Partition> known = table.partitions();
    return known != null && !known.containsKey(partition);
  }
}
