package io.rowferry.workflows.migration;

/** The expected size and duration of a migration. */
public record Estimate(long rows, long bytes, long seconds) {}
