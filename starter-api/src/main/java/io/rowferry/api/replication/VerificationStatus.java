package io.rowferry.api.replication;

import io.rowferry.api.history.ReplicationStatus;
import io.rowferry.api.history.WorkflowSnapshot;
import io.rowferry.workflows.replication.Heartbeat;
import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.verify.VerificationResult;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A verification as the API shows it.
 *
 * @param rows the source's rows that have been read
 */
record VerificationStatus(
    String id,
    String startedBy,
    ReplicationStatus.State status,
    @Nullable Phase phase,
    String title,
    Instant startedAt,
    @Nullable Instant endedAt,
    long rows,
    long estimatedRows,
    @Nullable String cause,
    @Nullable String retrying,
    @Nullable VerificationResult result) {

  static VerificationStatus of(String id, WorkflowSnapshot seen) {
    Progress progress = seen.progress();
    return new VerificationStatus(
        id,
        seen.origin().user(),
        seen.state(),
        seen.end() == null ? progress.phase() : null,
        progress.title(),
        seen.start(),
        seen.end(),
        progress.done().rows() + seen.running("Compare").stream().mapToLong(Heartbeat::rows).sum(),
        progress.estimatedRows(),
        seen.cause(),
        seen.retrying().orElse(null),
        seen.result(VerificationResult.class));
  }
}
