package io.rowferry.workflows.run;

import java.util.function.Supplier;

/** All that differs between a run in a workflow and a run on local threads. */
public interface Runner {
  /** The steps, each retried within limits where its failure can pass. */
  ReplicationSteps steps();

  /** A secret of this run alone, which is the same each time that it is asked for. */
  String planKey();

  /** Told once, after analysis. */
  void planned(RunOutline outline);

  /** Told at each change of phase, with what the ledger is known to hold. */
  void entered(Phase phase, WorkTotals done);

  /** Runs {@code body} while {@link ReplicationSteps#hold} runs beside it. */
  <T> T holding(Run run, Supplier<T> body);

  /**
   * Copies each pending task, {@code window} at a time. After a failure or a cancellation it stops
   * the tasks in flight, and waits for them, before it throws.
   */
  void copyPending(Run run, RunOutline outline);

  /** What runs the verification that follows the copy. */
  VerificationRunner verifier();

  /** Told what the sink holds once the copy has ended, well or not. The last call counts. */
  void sinkHolds(SinkContents contents);

  CleanupMode endingOf(RuntimeException failure);

  /** Runs the action even though the run is cancelled. Its own failure is reported, not thrown. */
  void windUp(Runnable action);
}
