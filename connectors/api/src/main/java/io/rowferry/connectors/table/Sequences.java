package io.rowferry.connectors.table;

import java.util.Map;

/** The sequences and counters from which a database numbers new rows. */
public interface Sequences {
  /** Returns the table's sequences by column name. Empty if the table does not exist. */
  Map<String, Sequence> ofColumns(TableName table);

  /** Returns, by name, the schema's sequences that belong to no column. */
  default Map<String, Sequence> unowned(String schema) {
    return Map.of();
  }

  /** Creates a sequence from the {@link Sequence#options} of a like engine's. */
  default void create(TableName name, String options) {
    throw new UnsupportedOperationException();
  }
}
