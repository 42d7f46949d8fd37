package io.rowferry.activities.local;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;

/** Hears how a local run goes. It is called from several threads. */
public interface ProgressListener {
  ProgressListener NONE = new ProgressListener() {};

  default void planned(RunOutline outline) {}

  default void entered(Phase phase, WorkTotals done) {}

  /** Several times a second while chunks are copied. It counts the rows of chunks in flight. */
  default void progressed(WorkTotals copied) {}

  default void copied(TaskPage.Task task, WorkTotals totals) {}

  /** The finished chunks are about to be compared with a new snapshot. */
  default void rechecking() {}

  /** A verification knows its tables. */
  default void surveyed(RunOutline outline) {}

  /**
   * Several times a second while tables are compared, with the source's rows that have been read.
   */
  default void compared(long rows) {}

  /** Something went wrong that does not by itself end the run, such as a step that is retried. */
  default void warned(String message) {}
}
