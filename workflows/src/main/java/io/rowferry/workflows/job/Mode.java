package io.rowferry.workflows.job;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a run does with the rows that the sink already has. */
public enum Mode {
  /**
   * Replaces the table's rows. In a table's plan it means a direct load: the planner gives a table
   * that already has rows {@link #COMPLETE_ATOMIC} instead.
   */
  COMPLETE,
  /** Loads a staging table, then replaces the rows in one transaction. */
  COMPLETE_ATOMIC,
  /** Loads a staging table, then updates and inserts by key in one transaction. */
  INCREMENTAL,
  /** Loads a staging table, then adds the rows in one transaction. */
  APPEND;

  @JsonCreator
  public static Mode parse(String text) {
    return FieldChecks.oneOf(values(), text.strip().replace('_', '-'), "mode");
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
