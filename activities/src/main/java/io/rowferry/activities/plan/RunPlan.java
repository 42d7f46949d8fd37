package io.rowferry.activities.plan;

import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.RunOutline;
import java.util.List;

/**
 * What a run does besides its tables' own plans.
 *
 * @param groups the numbers of the tables that are prepared and published together, parents first
 * @param sharesSnapshot whether its chunks must join one snapshot
 * @param oneRead whether one read, as of one instant, is all that it makes
 * @param locked the source tables that the snapshot's holder keeps from being rewritten
 */
public record RunPlan(
    RunOutline outline,
    List<List<Integer>> groups,
    boolean sharesSnapshot,
    boolean oneRead,
    List<TableName> locked) {
  /** The step under whose lock a group is both prepared and published. */
  public static String lockOfGroup(int firstTable) {
    return "group " + firstTable;
  }
}
