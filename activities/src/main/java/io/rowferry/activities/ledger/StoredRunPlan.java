package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.activities.plan.RunPlan;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Tally;
import java.util.List;

/** A {@link RunPlan} in the ledger. */
record StoredRunPlan(
    StoredOutline outline,
    List<List<Integer>> groups,
    boolean sharesSnapshot,
    boolean oneRead,
    List<StoredName> locked) {
  static StoredRunPlan of(RunPlan plan) {
    return new StoredRunPlan(
        StoredOutline.of(plan.outline()),
        plan.groups(),
        plan.sharesSnapshot(),
        plan.oneRead(),
        each(plan.locked(), StoredName::of));
  }

  RunPlan restore() {
    return new RunPlan(
        outline.restore(), groups, sharesSnapshot, oneRead, each(locked, StoredName::restore));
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
          runId, tables, tasks, chunks, estimatedRows, window, Tally.NONE, onOneHost, warnings);
    }
  }
}
