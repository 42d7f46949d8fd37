package io.rowferry.connectors.table;

import java.util.Map;

/** The counters from which a database numbers new rows. */
public interface Sequences {
  /** By the names of the columns that they number. Empty if there is no such table. */
  Map<String, Sequence> ofColumns(TableName table);

  /** Those of a schema that belong to no column, by their names. */
  default Map<String, Sequence> unowned(String schema) {
    return Map.of();
  }

  /** Creates a sequence from the {@link Sequence#options} of a like engine's. */
  default void create(TableName name, String options) {
    throw new UnsupportedOperationException();
  }
}
