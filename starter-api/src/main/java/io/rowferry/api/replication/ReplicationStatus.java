package io.rowferry.api.replication;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationResult;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A run as the API shows it.
 *
 * @param rows those of the finished chunks and of the chunks in flight
 * @param cause why the run failed
 * @param retrying why a step of a running run is being tried again
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record ReplicationStatus(
    String id,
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
    @Nullable String cause,
    @Nullable String retrying,
    @Nullable ReplicationResult result) {

  enum State {
    RUNNING,
    COMPLETED,
    FAILED,
    CANCELED
  }

  record Chunks(long done, int running, long total) {}
}
