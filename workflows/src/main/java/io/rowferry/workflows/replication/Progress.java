package io.rowferry.workflows.replication;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.WorkTotals;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a run has got. It answers the progress query, and is also kept in the workflow's memo,
 * which can be read without a worker.
 *
 * @param runId null until the job is analysed
 * @param done the finished chunks
 * @param resumed the part of {@code done} that an earlier workflow copied
 * @param child the child workflow that is copying, whose memo is more recent
 * @param sink what the sink holds; null until the run has ended. It is here because a cancelled
 *     workflow has no result.
 */
public record Progress(
    String title,
    Phase phase,
    @Nullable String runId,
    int tables,
    long chunks,
    long estimatedRows,
    WorkTotals done,
    WorkTotals resumed,
    @Nullable String child,
    @Nullable SinkContents sink) {

  /** The memo field of a {@link ReplicationWorkflow} that holds this record. */
  public static final String MEMO = "progress";

  /** The memo field of a {@link ChunksWorkflow} that holds a {@link WorkTotals}. */
  public static final String CHILD_MEMO = "done";

  /** Checks for nulls, because anyone can set a memo with the {@code temporal} command. */
  public Progress {
    Stream.of(title, phase, done, resumed).forEach(Objects::requireNonNull);
  }

  /**
   * Progress from 0 to 1. The row count is only an estimate, so the result is never below the share
   * of finished chunks, and is 1 only when all chunks are finished.
   */
  public static double fraction(long chunksDone, long chunks, long rows, long estimatedRows) {
    if (chunksDone >= chunks) {
      return 1;
    }
    double byChunks = (double) chunksDone / chunks;
    double byRows = (double) rows / Math.max(1, estimatedRows);
    return Math.min(0.99, byRows > 1 ? byChunks : Math.max(byChunks, byRows));
  }

  public static Progress atStart(String title) {
    return new Progress(
        title, Phase.ANALYSING, null, 0, 0, 0, WorkTotals.NONE, WorkTotals.NONE, null, null);
  }
}
