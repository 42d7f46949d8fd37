package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the tasks that are still to do.
 *
 * @param next where the following page starts; null after the last
 * @param worker the only process that can copy the tasks, since the source's snapshot lives in its
 *     connections; null if any can
 */
public record TaskPage(List<Task> tasks, @Nullable Integer next, @Nullable String worker) {
  /** The task that compares the finished chunks with a new snapshot. No other runs beside it. */
  public static final int RECHECK = -1;

  public TaskPage(List<Task> tasks, @Nullable Integer next) {
    this(tasks, next, null);
  }

  /** A task's number, and a line for the operator that holds no value of any row. */
  public record Task(int number, String label) {}
}
