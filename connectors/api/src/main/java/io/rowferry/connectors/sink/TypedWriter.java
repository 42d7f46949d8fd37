package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.table.TableName;

/** A sink whose {@link SinkSession#load} understands {@link TypedCells} beside text cells. */
public interface TypedWriter extends Capability {
  /** Whether the batches that this session loads into the table may have typed cells. */
  boolean acceptsTypedCells(TableName table);
}
