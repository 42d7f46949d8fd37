package io.rowferry.connectors.schema;

import io.rowferry.connectors.table.ForeignKey;

/**
 * A foreign key of a source table.
 *
 * @param key its options are ignored
 */
public record SchemaForeignKey(ForeignKey key, Timing timing) {
  /** When the key is checked. */
  public enum Timing {
    IMMEDIATE,
    /** After each statement, unless the transaction asks to wait for its commit. */
    DEFERRABLE,
    /** At the commit. */
    DEFERRED;

    /** Reads the standard's clauses, in upper case, from any text that may have them. */
    public static Timing in(String clauses) {
      if (!clauses.contains("DEFERRABLE") || clauses.contains("NOT DEFERRABLE")) {
        return IMMEDIATE;
      }
      return clauses.contains("INITIALLY DEFERRED") ? DEFERRED : DEFERRABLE;
    }
  }
}
