package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * For a store with no transactions, where an attempt at a chunk must write over what earlier ones
 * left. The session's transaction fails once a later attempt has begun.
 */
public interface ChunkOverwrite {
  /** All that the session loads from now on is this attempt's, and goes into these tables. */
  void begin(ChunkAttempt turn, List<TableName> tables);

  /**
   * One attempt at a chunk.
   *
   * @param number from 1, and never given twice for one chunk of a run
   * @param repeat whether rows of an earlier attempt may be there
   */
  record ChunkAttempt(String runId, int chunk, int number, boolean repeat) {}
}
