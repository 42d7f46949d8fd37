package io.rowferry.activities.ledger;

import io.rowferry.workflows.migration.LoadSummary;
import io.rowferry.workflows.migration.MigrationStage;
import io.rowferry.workflows.verify.VerificationResult;
import org.jspecify.annotations.Nullable;

/**
 * The state of a whole migration.
 *
 * @param restarted whether objects of an earlier beginning may still be in the target
 * @param finishedBy the run that finished it
 */
public record MigrationState(
    MigrationStage stage,
    boolean restarted,
    @Nullable LoadSummary load,
    @Nullable VerificationResult verification,
    @Nullable String finishedBy) {}
