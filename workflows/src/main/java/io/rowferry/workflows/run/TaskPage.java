package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of the unfinished tasks.
 *
 * @param next where the following page starts; null after the last
 * @param worker the only worker that can copy the tasks, because its connections hold the source's
 *     snapshot; null if any can
 */
public record TaskPage(List<Task> tasks, @Nullable Integer next, @Nullable String worker) {
  /** The task that compares the finished chunks with a new snapshot. It runs alone. */
  public static final int RECHECK = -1;

  /** A task's number, and a label for operators that never holds a row's values. */
  public record Task(int number, String label) {}
}
