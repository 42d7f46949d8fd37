package io.rowferry.activities.publish;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.SinkTableIdentities;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.plan.ReplacementPlanner;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Swaps loaded shadow tables in, and detects a swap whose ledger record was lost. */
public final class ShadowTableSwap {
  private final SinkSession sink;
  private final String runId;

  public ShadowTableSwap(SinkSession sink, String runId) {
    this.sink = sink;
    this.runId = runId;
  }

  /**
   * For a stopped run, records as published the tables that were swapped just before it stopped.
   */
  public void recordFinished(List<TablePlan> tables) {
    if (tables.stream().noneMatch(TablePlan::hasShadowTable) || !shadowTables().swapCommits()) {
      return;
    }
    Ledger ledger = new Ledger(sink, runId);
    for (List<Integer> group : ledger.plan().groups()) {
      if (tables.get(group.get(0)).hasShadowTable()) {
        // Waits for a session that was ended in the middle of its swap.
        sink.locks().enter(runId, RunPlan.lockOfGroup(group.get(0)));
        List<TablePlan> plans = group.stream().map(tables::get).toList();
        Map<Integer, Ledger.Outcome> outcomes =
            finished(ledger.notYetAt(Ledger.Stage.PUBLISHED, plans));
        ledger.record(Ledger.Stage.PUBLISHED, outcomes);
        outcomes.keySet().stream()
            .map(tables::get)
            .forEach(new SinkTableIdentities(sink, runId)::recordId);
        sink.commit();
      }
    }
  }

  /** Returns the outcomes of the tables whose swap has already committed implicitly. */
  Map<Integer, Ledger.Outcome> finished(List<TablePlan> tables) {
    Map<Integer, Ledger.Outcome> outcomes = new HashMap<>();
    for (TablePlan table : tables) {
      if (table.hasShadowTable()) {
        shadowTables()
            .displaced(table.rows().target())
            .ifPresent(old -> outcomes.put(table.number(), replacing(old)));
      }
    }
    return outcomes;
  }

  /** Swaps all the tables or none. Returns empty if their rows must be copied instead. */
  Optional<Map<Integer, Ledger.Outcome>> swap(List<TablePlan> tables) {
    Map<Integer, Ledger.Outcome> outcomes = new HashMap<>();
    for (TablePlan table : tables) {
      outcomes.put(table.number(), replacing(table.sink()));
      // Do this before the swap, which may commit. A job without its watermark only reads more
      // rows.
      new TablePositions(sink).forgetWatermarks(table.sink());
    }
    boolean swapped =
        shadowTables()
            .swap(
                runId,
                tables.stream()
                    .map(table -> new ShadowTables.Pair(table.sink(), table.rows().target()))
                    .toList());
    // Fence again, because DDL that commits releases the locks on the leases.
    new Leases(sink, runId).fenceAll(tables);
    if (!swapped && tables.get(0).rows().storage() == Table.Storage.NO_TRANSACTIONS) {
      throw StoreException.permanent(
          "The definition of "
              + (tables.size() == 1 ? "" : "one of the tables published with ")
              + tables.get(0).sink()
              + " is not that of the shadow table that was loaded to take its place. If it was "
              + "altered during the run, run the job again. "
              + ReplacementPlanner.OR_EMPTY_FIRST);
    }
    return swapped ? Optional.of(outcomes) : Optional.empty();
  }

  private Ledger.Outcome replacing(TableName old) {
    return new Ledger.Outcome(sink.get(SinkTables.class).count(old), List.of());
  }

  private ShadowTables shadowTables() {
    return sink.get(ShadowTables.class);
  }
}
