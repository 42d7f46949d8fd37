package io.rowferry.activities.stream.direct;

import io.rowferry.activities.stream.apply.SourceCheckpoint;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A number of changes for each table. Only rows and truncations are counted. */
final class ChangeCounts {
  private final Map<TableName, Long> counts = new HashMap<>();

  /** Whether each reading of the log gives this entry at the same place among its table's. */
  static boolean isCounted(LogEntry entry) {
    return entry instanceof LogEntry.Row || entry instanceof LogEntry.Truncate;
  }

  static ChangeCounts of(List<SourceCheckpoint.Count> stored) {
    ChangeCounts counts = new ChangeCounts();
    stored.forEach(count -> counts.add(count.table(), count.changes()));
    return counts;
  }

  /** The changes after {@code start}'s boundary that the worker at {@code own} has applied. */
  static ChangeCounts appliedAfter(SourceCheckpoint start, SourceCheckpoint own) {
    ChangeCounts counts = of(own.counted());
    counts.addAll(of(own.ahead()));
    start.counted().forEach(count -> counts.add(count.table(), -count.changes()));
    return counts;
  }

  long get(TableName table) {
    return counts.getOrDefault(table, 0L);
  }

  /** A count that would fall below zero becomes zero. */
  void add(TableName table, long changes) {
    long sum = get(table) + changes;
    if (sum > 0) {
      counts.put(table, sum);
    } else {
      counts.remove(table);
    }
  }

  void addAll(ChangeCounts other) {
    other.counts.forEach(this::add);
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  void clear() {
    counts.clear();
  }

  List<SourceCheckpoint.Count> toList() {
    return counts.entrySet().stream()
        .map(count -> new SourceCheckpoint.Count(count.getKey(), count.getValue()))
        .toList();
  }
}
