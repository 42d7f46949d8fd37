package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.table.TableName;

/**
 * A table that the replica has been loaded with, and now follows.
 *
 * @param since see {@link CapturedTables.Entry}
 * @param source the table as the changes that come next have it
 * @param from the load has every transaction before this order
 * @param settled the load may have some before this one; after it, none
 * @param next the ordered topic's entries before this one were applied by another worker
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

  /** Once the load is behind it, orders need not keep growing, as they do not across a failover. */
  ReplicatedTable pastLoad() {
    return new ReplicatedTable(since, source, sink, LogPosition.START, LogPosition.START, next);
  }
}
