package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a verification is divided into steps.
 *
 * @param outline has one task, and one chunk, for each range of tables
 * @param shares the ranges
 */
public record VerificationPlan(RunOutline outline, List<TableRange> shares) {
  /**
   * The tables whose sink names sort from {@code first} up to, but not including, {@code end}. The
   * ranges cover every possible name, so no plan has to be stored.
   *
   * @param end null for no upper bound
   */
  public record TableRange(String first, @Nullable String end) {
    public boolean holds(String name) {
      return name.compareTo(first) >= 0 && (end == null || name.compareTo(end) < 0);
    }
  }

  public VerificationPlan withHost(WorkerHost workerHost) {
    return new VerificationPlan(outline.withHost(workerHost), shares);
  }
}
