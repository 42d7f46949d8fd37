package io.rowferry.activities.recheck;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import java.util.ArrayList;
import java.util.List;

/**
 * Compares the rows that the finished chunks wrote with the same chunks under the new snapshot, and
 * writes again only the rows that differ. The table is started over where that cannot be done.
 */
final class RowRecheck {
  private final StaleTable stale;

  RowRecheck(StaleTable stale) {
    this.stale = stale;
  }

  void run() {
    List<LoadPatch> patches = new ArrayList<>();
    try {
      // Rejected rows are in no table that could be compared.
      if (stale.progress().totals().rejected() > 0 || !patch(patches)) {
        stale.restart();
      }
    } catch (StoreException e) {
      // Copying again names a row that the sink refuses, and takes no right to read or create.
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
