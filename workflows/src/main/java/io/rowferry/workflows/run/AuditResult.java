package io.rowferry.workflows.run;

import org.jspecify.annotations.Nullable;

/**
 * Whether every chunk is in the sink, and what the ledger adds up to.
 *
 * @param snapshot what all the chunks have read, if it is still open
 */
public record AuditResult(boolean complete, WorkTotals done, @Nullable SourceSnapshot snapshot) {
  public AuditResult(boolean complete, WorkTotals done) {
    this(complete, done, null);
  }
}
