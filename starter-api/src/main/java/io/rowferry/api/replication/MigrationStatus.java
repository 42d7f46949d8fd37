package io.rowferry.api.replication;

import io.rowferry.api.history.ReplicationStatus;
import io.rowferry.api.history.WorkflowSnapshot;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationProgress;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.replication.Heartbeat;
import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.run.WorkTotals;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A migration or an assessment as the API shows it.
 *
 * @param objects how many objects have work in the present phase
 * @param objectsDone how many of them are done
 * @param rows the rows that are loaded
 * @param verdict null until it has completed
 * @param result null in a list, as is {@code cause}
 */
record MigrationStatus(
    String id,
    boolean assessment,
    String startedBy,
    ReplicationStatus.State status,
    @Nullable MigrationPhase phase,
    String title,
    Instant startedAt,
    @Nullable Instant endedAt,
    int objects,
    long objectsDone,
    long rows,
    long estimatedRows,
    @Nullable String cause,
    @Nullable String retrying,
    MigrationSummary.@Nullable Verdict verdict,
    @Nullable MigrationSummary result) {

  /** The child is the workflow that copies the chunks of a large load. */
  static MigrationStatus of(WorkflowSnapshot seen, Optional<WorkflowSnapshot> child) {
    Progress load = seen.progress();
    MigrationProgress progress =
        seen.memo(MigrationProgress.MEMO, MigrationProgress.class)
            .orElse(new MigrationProgress(false, null, 0, null));
    WorkTotals done =
        child
            .flatMap(copying -> copying.memo(Progress.CHILD_MEMO, WorkTotals.class))
            .orElse(load.done());
    return new MigrationStatus(
        seen.id(),
        progress.assessment(),
        seen.origin().user(),
        seen.state(),
        seen.end() == null ? progress.phase() : null,
        load.title(),
        seen.start(),
        seen.end(),
        progress.objects(),
        counted(seen, "MigrationApply"),
        done.rows() + counted(child.orElse(seen), "CopyChunk"),
        load.estimatedRows(),
        seen.cause(),
        seen.retrying().orElse(null),
        progress.verdict(),
        seen.result(MigrationSummary.class));
  }

  private static long counted(WorkflowSnapshot seen, String activity) {
    return seen.running(activity).stream().mapToLong(Heartbeat::rows).sum();
  }
}
