package io.rowferry.workflows.run;

/** Whether every chunk is in the sink, and what the ledger adds up to. */
public record Audit(boolean complete, Tally done) {}
