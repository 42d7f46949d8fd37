package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Writes the undecoded rows that the same engine's wire reader has read. */
public interface WireWriter extends Capability {
  long load(TableName table, List<Column> columns, WireStream rows);
}
