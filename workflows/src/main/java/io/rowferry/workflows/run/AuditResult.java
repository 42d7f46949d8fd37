package io.rowferry.workflows.run;

import org.jspecify.annotations.Nullable;

/**
 * Whether every chunk is in the sink, and the totals in the ledger.
 *
 * @param snapshot the snapshot that all the chunks read, if it is still open
 */
public record AuditResult(boolean complete, WorkTotals done, @Nullable SourceSnapshot snapshot) {}
