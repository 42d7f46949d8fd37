package io.rowferry.workflows.run;

/**
 * Names a migration's plan in the target's ledger.
 *
 * @param migration the same for each run of one migration
 * @param digest of the stored plan. A step refuses any other plan, so that whoever can write to the
 *     ledger cannot change what runs on the source.
 */
public record PlanReference(String migration, String digest) {}
