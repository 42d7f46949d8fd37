package io.rowferry.workflows.replication;

/** What a step in flight has moved and not yet committed. */
public record Heartbeat(long rows, long bytes) {}
