package io.rowferry.connectors.migration;

/** When a statement runs. Within a phase, statements run in the order of the plan's objects. */
public enum SchemaPhase {
  /** Schemas, extensions, types, sequences, the functions that tables need, and bare tables. */
  BEFORE_LOAD,
  /** The first work on the loaded tables, such as testing generated columns. */
  AFTER_LOAD,
  /** Primary keys and indexes. This is the only phase whose objects are created in parallel. */
  INDEXES,
  /** Checks, foreign keys, and whatever else needs the indexes. */
  CONSTRAINTS,
  /** Views, routines, triggers, events, comments and grants. */
  FINAL
}
