package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.table.TableName;

/**
 * A table that has been loaded into the replica, and now follows the log.
 *
 * @param since see {@link CapturedTables.Entry}
 * @param source the table's definition as the next changes have it
 * @param from the load has every transaction before this log position
 * @param settled the load has no transaction after this log position
 * @param next the entries before this number were applied by another worker
 */
public record ReplicatedTable(
    String since, CapturedTable source, TableName sink, String from, String settled, long next) {
  public TableName name() {
    return source.table().name();
  }

  public int workerOf(int workers) {
    return Math.floorMod(name().toString().hashCode(), workers);
  }

  ReplicatedTable with(CapturedTable changed) {
    return new ReplicatedTable(since, changed, sink, from, settled, next);
  }

  ReplicatedTable appliedBefore(long entry) {
    return new ReplicatedTable(since, source, sink, from, settled, Math.max(next, entry));
  }

  /** Forgets the load's positions, because log positions may go down after a failover. */
  ReplicatedTable pastLoad() {
    return new ReplicatedTable(since, source, sink, LogPosition.START, LogPosition.START, next);
  }
}
