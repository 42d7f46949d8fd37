package io.rowferry.workflows.migration;

import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/** The steps of a migration, apart from its load and its verification. Each may run twice. */
@ActivityInterface(namePrefix = "Migration")
public interface MigrationSteps {
  /**
   * Plans from the source's present schema, and refuses a migration that cannot work. Otherwise it
   * takes the target's lease and stores the plan. For a finished migration it changes nothing.
   */
  MigrationOutline plan(MigrationRun run);

  /** Writes the run's heartbeat. Returns when the run ends. */
  void hold(MigrationRun run);

  /** Does the work of a schema phase that is not done yet. An object that fails is recorded. */
  PhaseResult apply(MigrationRun run, MigrationPhase phase);

  /** Records that every row is in the target, so that no later run loads them again. */
  void loaded(MigrationRun run, LoadSummary load);

  /** Records the migration as finished, and releases the lease. */
  void finish(MigrationRun run, @Nullable VerificationResult verification);

  /** Releases the lease of a run that did not finish. The next run continues its work. */
  void release(MigrationRun run);
}
