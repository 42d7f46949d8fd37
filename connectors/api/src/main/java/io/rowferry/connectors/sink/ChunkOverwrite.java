package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * For a sink that keeps rows as soon as they are written, so that a retried chunk must overwrite
 * the rows of earlier attempts. The session's commit fails once a later attempt has begun.
 */
public interface ChunkOverwrite extends Capability {
  /** Starts an attempt. All further loads of the session belong to it and go into these tables. */
  void begin(ChunkAttempt turn, List<TableName> tables);

  /**
   * One attempt at a chunk.
   *
   * @param number starts at 1, and is never used twice for one chunk of a run
   * @param repeat whether the table may have rows of an earlier attempt
   */
  record ChunkAttempt(String runId, int chunk, int number, boolean repeat) {}
}
