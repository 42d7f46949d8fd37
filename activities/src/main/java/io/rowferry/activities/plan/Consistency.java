package io.rowferry.activities.plan;

/** How a run comes to read one instant of its source. */
public enum Consistency {
  /** It does not: the job has opted out, or the source has no means. */
  NONE,
  /** It needs no snapshot: it makes a single read, or reads files, which must not change. */
  INHERENT,
  /** Its holder keeps a snapshot open, or the job names one. */
  SNAPSHOT
}
