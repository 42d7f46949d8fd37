package io.rowferry.connectors.table;

import io.rowferry.connectors.Capability;
import java.util.Map;

/** The sequences and counters from which a database numbers new rows. */
public interface Sequences extends Capability {
  /** Returns the table's sequences by column name. Empty if the table does not exist. */
  Map<String, Sequence> ofColumns(TableName table);

  /** Returns, by name, the schema's sequences that belong to no column. */
  default Map<String, Sequence> unowned(String schema) {
    return Map.of();
  }
}
