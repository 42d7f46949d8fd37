package io.rowferry.workflows.replication;

import java.util.List;

/**
 * Which of a run's tasks are finished: those numbered below {@code next}, but for the {@code open}
 * ones.
 */
public record FinishedTasks(int tasks, int next, List<Integer> open) {
  /** The memo field that holds it, in the workflow that is copying. */
  public static final String MEMO = "frontier";

  public FinishedTasks {
    open = List.copyOf(open);
  }
}
