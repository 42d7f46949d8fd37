package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the tasks that are still to do.
 *
 * @param next where the following page starts; null after the last
 */
public record TaskPage(List<Task> tasks, @Nullable Integer next) {

  /** A task's number, and a line for the operator that holds no value of any row. */
  public record Task(int number, String label) {}
}
