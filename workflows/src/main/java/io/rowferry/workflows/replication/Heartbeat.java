package io.rowferry.workflows.replication;

import org.jspecify.annotations.Nullable;

/**
 * What a running step has copied and not yet committed.
 *
 * @param task the number of the task that it copies; null for any other step
 */
public record Heartbeat(long rows, long bytes, @Nullable Integer task) {
  public static final Heartbeat NONE = new Heartbeat(0, 0, null);
}
