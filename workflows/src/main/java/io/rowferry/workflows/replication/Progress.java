package io.rowferry.workflows.replication;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.WorkTotals;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a run is. It answers the query, and stands in the memo, which can be read with no worker.
 *
 * @param runId null until the job is analysed
 * @param done the finished chunks
 * @param resumed the part of {@code done} that an earlier workflow copied
 * @param child the workflow that is copying on this one's behalf, whose memo is more recent
 * @param sink what the sink holds; null until the run has ended. A cancelled workflow has no other
 *     place for it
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

  /** A memo may have been written by hand. */
  public Progress {
    Stream.of(title, phase, done, resumed).forEach(Objects::requireNonNull);
  }

  /**
   * From 0 to 1. The rows are an estimate, so finished chunks set the floor, and only they make it
   * whole.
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
