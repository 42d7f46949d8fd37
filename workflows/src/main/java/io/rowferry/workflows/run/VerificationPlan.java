package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a verification is cut into steps.
 *
 * @param outline with one task, and one chunk, for each share
 */
public record VerificationPlan(RunOutline outline, List<Share> shares) {
  /**
   * The tables whose sink names are from {@code first} on and before {@code end}. The shares leave
   * out no name, so no plan has to be stored.
   *
   * @param end null for no end
   */
  public record Share(String first, @Nullable String end) {
    public boolean holds(String name) {
      return name.compareTo(first) >= 0 && (end == null || name.compareTo(end) < 0);
    }
  }

  public VerificationPlan withHost(WorkerHost analyst) {
    return new VerificationPlan(outline.withHost(analyst), shares);
  }
}
