package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.activities.plan.Consistency;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.WorkTotals;
import java.util.List;

/** A {@link RunPlan} in the ledger. */
record StoredRunPlan(
    StoredOutline outline,
    List<List<Integer>> groups,
    boolean sharesSnapshot,
    boolean oneRead,
    List<StoredName> locked,
    boolean readsOthers) {
  static StoredRunPlan of(RunPlan plan) {
    return new StoredRunPlan(
        StoredOutline.of(plan.outline()),
        plan.groups(),
        plan.sharesSnapshot(),
        plan.consistency() == Consistency.INHERENT,
        each(plan.scope().tables(), StoredName::of),
        plan.scope().readsOthers());
  }

  RunPlan restore() {
    return new RunPlan(
        outline.restore(),
        groups,
        sharesSnapshot ? Consistency.SNAPSHOT : oneRead ? Consistency.INHERENT : Consistency.NONE,
        new SnapshotScope(each(locked, StoredName::restore), readsOthers));
  }

  record StoredOutline(
      String runId,
      int tables,
      int tasks,
      long chunks,
      long estimatedRows,
      int window,
      boolean onOneHost,
      List<String> warnings) {
    static StoredOutline of(RunOutline outline) {
      return new StoredOutline(
          outline.runId(),
          outline.tables(),
          outline.tasks(),
          outline.chunks(),
          outline.estimatedRows(),
          outline.window(),
          outline.onOneHost(),
          outline.warnings());
    }

    RunOutline restore() {
      return new RunOutline(
          runId,
          tables,
          tasks,
          chunks,
          estimatedRows,
          window,
          WorkTotals.NONE,
          onOneHost,
          warnings);
    }
  }
}
