package io.rowferry.workflows.run;

import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a replication. Each may run twice, even at the same time, with the effect of once.
 */
@ActivityInterface
public interface ReplicationSteps {
  /**
   * Refuses what cannot work; otherwise fixes the plan in the ledger and takes the tables' leases.
   */
  RunOutline analyse(Run run);

  /**
   * Shows that the run is alive and holds the source's snapshot open. Returns when the run ends.
   */
  void hold(Run run);

  /** Creates, empties or stages the sink's tables. */
  void prepare(Run run);

  /** The unfinished tasks among the {@code count} that start at number {@code from}. */
  TaskPage pendingTasks(Run run, int from, int count);

  /** Copies one task's chunks, and returns what the ledger holds for them. */
  WorkTotals copyChunk(Run run, int task);

  /** Checks the sink against the ledger. A table that lost rows is set back, to be copied again. */
  AuditResult audit(Run run);

  /**
   * Merges from staging, builds what was deferred, and moves sequences and watermarks.
   *
   * @return null if rows have vanished since the audit, and must be copied again
   */
  @Nullable ReplicationResult publish(Run run);

  /** Releases the leases and clears the ledger of a published run. */
  void finish(Run run);

  /**
   * Winds up a run that did not finish, and says what its tables hold.
   *
   * @return null, with nothing done, if the ledger does not know the run
   */
  @Nullable SinkContents abandon(Run run, CleanupMode ending);
}
