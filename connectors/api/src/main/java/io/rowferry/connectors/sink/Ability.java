package io.rowferry.connectors.sink;

/** What a sink can do besides taking rows. Analysis refuses a job that needs one that it lacks. */
public enum Ability {
  /** It has {@link SinkTables}, which can be emptied and read back. */
  TABLES,
  /** Chunks can be written straight to where readers find them. */
  IN_PLACE,
  /** It has {@link Staging}. */
  STAGING,
  /** It has {@link Merging}. */
  MERGING,
  /** Several changes of {@link Merging} commit as one. */
  TRANSACTIONS,
  /** It can refuse single rows, and keep them in a table beside the others. */
  REJECTS,
  /** It runs the user's SQL. */
  USER_SQL
}
