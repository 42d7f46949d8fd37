package io.rowferry.activities.plan;

/** How a run reads one instant of its source. */
public enum Consistency {
  /** It does not. The job has opted out, or the source cannot do it. */
  NONE,
  /** It needs no snapshot, because it makes a single read or its source must not change. */
  INHERENT,
  /** It reads a snapshot that its holder keeps open or that the job names. */
  SNAPSHOT
}
