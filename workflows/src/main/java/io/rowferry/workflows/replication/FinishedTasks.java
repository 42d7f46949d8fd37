package io.rowferry.workflows.replication;

import java.util.List;

/**
 * Which tasks of a run are finished: those numbered below {@code next}, except the {@code open}
 * ones.
 */
public record FinishedTasks(int tasks, int next, List<Integer> open) {
  /** The memo field that holds this record, in the workflow that is copying. */
  public static final String MEMO = "frontier";

  public FinishedTasks {
    open = List.copyOf(open);
  }
}
