package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;

/** Creates sequences that belong to no column. */
public interface SequenceCreation extends Capability {
  /** {@code options} are those of a sequence in another store of the same engine. */
  void create(TableName name, String options);
}
