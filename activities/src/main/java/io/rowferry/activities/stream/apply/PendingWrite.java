package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.LogEntry;

/**
 * What is to become of one row of the replica.
 *
 * @param id of the latest entry that had a part in it
 * @param row with no {@code after} for a delete, and with no {@code before} unless it is made in
 *     shared
 * @param fresh whether the replica is sure not to have its key
 */
record PendingWrite(long id, LogEntry.Row row, boolean fresh) {
  /** Whether such a row stands for an update in shared. */
  static boolean isPatch(LogEntry.Row row) {
    return row.before() != null && row.after() != null;
  }
}
