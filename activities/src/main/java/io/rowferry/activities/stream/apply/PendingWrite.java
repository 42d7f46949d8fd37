package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.LogEntry;

/**
 * A buffered write of one row of the replica.
 *
 * @param id derived from the number of the last entry that contributed to it
 * @param row has no {@code after} for a delete, no {@code before} for a whole row, and both for an
 *     update in place
 * @param fresh whether the replica is sure not to have the row's key
 */
record PendingWrite(long id, LogEntry.Row row, boolean fresh) {
  /** Whether this is an update in place. */
  static boolean isPatch(LogEntry.Row row) {
    return row.before() != null && row.after() != null;
  }
}
