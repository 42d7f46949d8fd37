package io.rowferry.activities.plan;

import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.workflows.run.RunOutline;
import java.util.List;

/**
 * What a run does besides its tables' own plans.
 *
 * @param groups the numbers of the tables that are prepared and published together, parents first
 * @param scope what its snapshot must cover
 */
public record RunPlan(
    RunOutline outline, List<List<Integer>> groups, Consistency consistency, SnapshotScope scope) {
  /** The step under whose lock a group is both prepared and published. */
  public static String lockOfGroup(int firstTable) {
    return "group " + firstTable;
  }

  public boolean sharesSnapshot() {
    return consistency == Consistency.SNAPSHOT;
  }
}
