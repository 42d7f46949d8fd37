package io.rowferry.api.history;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.SinkContents;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run as the API shows it.
 *
 * @param execution Temporal's run id; a retry keeps {@code id} and gets a new execution
 * @param rows the rows of the finished and the running chunks
 * @param cause why the run failed
 * @param retrying why a step of a running run is being retried
 * @param chunkMap see {@link ChunkMap}
 * @param sink what a failed or cancelled run left in the sink; for a completed run, see the result
 */
public record ReplicationStatus(
    String id,
    String execution,
    @Nullable String job,
    String startedBy,
    State status,
    @Nullable Phase phase,
    String title,
    Instant startedAt,
    @Nullable Instant endedAt,
    long rows,
    long estimatedRows,
    long bytes,
    long rejected,
    Chunks chunks,
    long rowsPerSecond,
    @Nullable Long secondsLeft,
    @Nullable String cause,
    @Nullable String retrying,
    @Nullable String chunkMap,
    @Nullable List<Sample> samples,
    @Nullable ReplicationResult result,
    @Nullable SinkContents sink) {

  /** Whether a run is still running, or how it ended. */
  public enum State {
    RUNNING,
    COMPLETED,
    FAILED,
    CANCELED
  }

  /** A run's chunks, counted. */
  public record Chunks(long done, int running, long total) {}

  public boolean hasEnded() {
    return status != State.RUNNING;
  }

  /** Returns a copy with the three large fields replaced. */
  ReplicationStatus with(
      @Nullable String newChunkMap,
      @Nullable List<Sample> newSamples,
      @Nullable ReplicationResult newResult) {
    return new ReplicationStatus(
        id,
        execution,
        job,
        startedBy,
        status,
        phase,
        title,
        startedAt,
        endedAt,
        rows,
        estimatedRows,
        bytes,
        rejected,
        chunks,
        rowsPerSecond,
        secondsLeft,
        cause,
        retrying,
        newChunkMap,
        newSamples,
        newResult,
        sink);
  }

  /** The status of a run that Temporal no longer has, and whose end was never seen. */
  ReplicationStatus lost(Instant lastSeen) {
    return new ReplicationStatus(
        id,
        execution,
        job,
        startedBy,
        State.FAILED,
        null,
        title,
        startedAt,
        lastSeen,
        rows,
        estimatedRows,
        bytes,
        rejected,
        new Chunks(chunks.done(), 0, chunks.total()),
        rowsPerSecond,
        null,
        "Temporal no longer has this run, and no API saw it end, so its outcome is not known.",
        null,
        null,
        null,
        null,
        null);
  }
}
