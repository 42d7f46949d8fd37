package io.rowferry.activities.recheck;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import java.util.ArrayList;
import java.util.List;

/**
 * Compares the rows that the finished chunks wrote with the new snapshot, and rewrites only those
 * that differ. If that is not possible, it starts the table over.
 */
final class RowRecheck {
  private final StaleTable stale;

  RowRecheck(StaleTable stale) {
    this.stale = stale;
  }

  void run() {
    List<LoadPatch> patches = new ArrayList<>();
    try {
      // Rejected rows are not in the target, so they cannot be compared.
      if (stale.progress().totals().rejected() > 0 || !patch(patches)) {
        stale.restart();
      }
    } catch (StoreException e) {
      // Copying again reports the row that the sink refuses, and needs no privilege to read or
      // create.
      if (e.kind() != StoreException.Kind.BAD_ROW && e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      stale.restart();
    } finally {
      patches.forEach(LoadPatch::close);
    }
  }

  private boolean patch(List<LoadPatch> patches) {
    for (TablePlan.Load load : stale.table().loads()) {
      LoadPatch patch = new LoadPatch(stale, load);
      patches.add(patch);
      if (!patch.compare()) {
        return false;
      }
    }
    stale.commit((sink, ledger) -> patches.forEach(patch -> patch.apply(sink, ledger)));
    return true;
  }
}
