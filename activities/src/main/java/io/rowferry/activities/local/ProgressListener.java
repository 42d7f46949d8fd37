package io.rowferry.activities.local;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;

/** Receives the progress of a local run. It is called from several threads. */
public interface ProgressListener {
  ProgressListener NONE = new ProgressListener() {};

  default void planned(RunOutline outline) {}

  default void entered(Phase phase, WorkTotals done) {}

  /** Called several times a second during the copy. The totals include unfinished chunks. */
  default void progressed(WorkTotals copied) {}

  default void copied(TaskPage.Task task, WorkTotals totals) {}

  /** Called before the finished chunks are compared with a new snapshot. */
  default void rechecking() {}

  /** Called when a verification has found its tables. */
  default void surveyed(RunOutline outline) {}

  /** Called several times a second during a comparison, with the number of source rows read. */
  default void compared(long rows) {}

  /** Reports a problem that does not end the run, such as a step that is being retried. */
  default void warned(String message) {}
}
