package io.rowferry.workflows.run;

import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/** The steps of a replication. Each is idempotent, even if two attempts run at the same time. */
@ActivityInterface
public interface ReplicationSteps {
  /**
   * Refuses a job that cannot work. Otherwise stores the plan in the ledger and leases the tables.
   */
  RunOutline analyse(Run run);

  /** Writes the run's heartbeat and keeps the source's snapshot open. Returns when the run ends. */
  void hold(Run run);

  /** Creates, empties or stages the sink's tables. */
  void prepare(Run run);

  /** The unfinished tasks among the {@code count} that start at number {@code from}. */
  TaskPage pendingTasks(Run run, int from, int count);

  /** Copies one task's chunks, and returns their totals as the ledger records them. */
  WorkTotals copyChunk(Run run, int task);

  /** Checks the sink against the ledger. A table that lost rows is marked to be copied again. */
  AuditResult audit(Run run);

  /**
   * Merges the staged rows, builds deferred indexes and keys, and advances sequences and
   * watermarks.
   *
   * @return null if rows have vanished since the audit, and must be copied again
   */
  @Nullable ReplicationResult publish(Run run);

  /** Releases the leases and clears the ledger of a published run. */
  void finish(Run run);

  /**
   * Cleans up after a run that did not finish, and reports what its tables hold.
   *
   * @return null, with nothing done, if the ledger does not know the run
   */
  @Nullable SinkContents abandon(Run run, CleanupMode ending);
}
