package io.rowferry.activities.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a migration's work on one object in one phase.
 *
 * @param notes why it failed, or what its checks could not show
 * @param reload the table whose rows a failed check has left wrong
 * @param unproved whether a check was accepted although it could not compare every value
 */
public record StepRecord(
    StepState state, List<String> notes, @Nullable String reload, boolean unproved) {
  /** How far a step has come. */
  public enum StepState {
    /** Some of its statements may have committed. Used only where DDL commits by itself. */
    STARTED,
    DONE,
    FAILED
  }

  public StepRecord(StepState state, List<String> notes, @Nullable String reload) {
    this(state, notes, reload, false);
  }
}
