package io.rowferry.workflows.run;

import org.jspecify.annotations.Nullable;

/**
 * The snapshot that a copy has read.
 *
 * @param worker the only process that can read it; null if any can
 */
public record SourceSnapshot(String id, @Nullable String worker) {
  /** The copy was consistent, but its snapshot is no longer open. */
  public static final SourceSnapshot LOST = new SourceSnapshot("lost", null);
}
