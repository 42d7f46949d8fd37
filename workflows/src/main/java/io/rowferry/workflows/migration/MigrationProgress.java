package io.rowferry.workflows.migration;

import org.jspecify.annotations.Nullable;

/**
 * How far a migration's workflow has got. It is kept in the memo, which needs no worker to read.
 *
 * @param phase null while the workflow waits for connections
 * @param objects how many objects have work in this phase
 * @param verdict null until the workflow has its result
 */
public record MigrationProgress(
    boolean assessment,
    @Nullable MigrationPhase phase,
    int objects,
    MigrationSummary.@Nullable Verdict verdict) {
  public static final String MEMO = "migration";
}
