package io.rowferry.cdc.replica;

import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.log.Position;
import io.rowferry.cdc.log.SourceTable;
import io.rowferry.connectors.table.TableName;

/**
 * A table that the replica has been loaded with, and now follows.
 *
 * @param since see {@link StoredState.Captured}
 * @param source the table as the changes that come next have it
 * @param from the load has every transaction before this order
 * @param settled the load may have some before this one; after it, none
 * @param next the ordered topic's entries before this one were applied by another lane
 */
public record Followed(
    String since, SourceTable source, TableName sink, String from, String settled, long next) {
  public TableName name() {
    return source.table().name();
  }

  int laneOf(int lanes) {
    return Math.floorMod(name().toString().hashCode(), lanes);
  }

  Followed with(SourceTable changed) {
    return new Followed(since, changed, sink, from, settled, next);
  }

  Followed appliedBefore(long entry) {
    return new Followed(since, source, sink, from, settled, Math.max(next, entry));
  }

  /** Once the load is behind it, orders need not keep growing, as they do not across a failover. */
  Followed pastLoad() {
    return new Followed(since, source, sink, Position.START, Position.START, next);
  }
}
