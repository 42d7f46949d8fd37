package io.rowferry.activities.plan;

import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.workflows.run.RunOutline;
import java.util.List;

/**
 * The part of a plan that applies to the whole run.
 *
 * @param groups the numbers of the tables that are prepared and published together, parents first
 * @param scope what its snapshot must cover
 */
public record RunPlan(
    RunOutline outline, List<List<Integer>> groups, Consistency consistency, SnapshotScope scope) {
  /** The name of the step lock under which a group is prepared and published. */
  public static String lockOfGroup(int firstTable) {
    return "group " + firstTable;
  }

  public boolean sharesSnapshot() {
    return consistency == Consistency.SNAPSHOT;
  }
}
