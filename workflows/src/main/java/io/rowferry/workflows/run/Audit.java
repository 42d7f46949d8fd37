package io.rowferry.workflows.run;

import org.jspecify.annotations.Nullable;

/**
 * Whether every chunk is in the sink, and what the ledger adds up to.
 *
 * @param snapshot what all the chunks have read, if it is still open
 */
public record Audit(boolean complete, Tally done, @Nullable SourceSnapshot snapshot) {
  public Audit(boolean complete, Tally done) {
    this(complete, done, null);
  }
}
