package io.rowferry.workflows.migration;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the source's values and the two accounts' privileges mean for a migration. */
public record Assessment(
    List<ValueProblem> values, List<PrivilegeProblem> privileges, @Nullable Estimate estimate) {
  public static final Assessment NONE = new Assessment(List.of(), List.of(), null);
}
