package io.rowferry.workflows.run;

import java.util.List;

/**
 * What a finished run did.
 *
 * @param tables the largest tables, at most {@link #MOST_LISTED}
 * @param oneSnapshot whether every row was read as of one instant
 */
public record ReplicationResult(
    String runId,
    long rows,
    long bytes,
    long chunks,
    long rejected,
    long deleted,
    int tableCount,
    List<TableResult> tables,
    boolean oneSnapshot,
    List<String> warnings) {

  /** Keeps a result far below Temporal's payload limit. */
  public static final int MOST_LISTED = 500;

  /** One table's share. */
  public record TableResult(String source, String sink, long rows, long rejected, long deleted) {}
}
