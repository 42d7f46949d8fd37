package io.rowferry.activities.ledger;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.run.WorkTotals;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** How far a table has come, by its chunks' records. */
public record TableProgress(TablePlan table, Map<Integer, Ledger.Copied> chunks) {

  /** Of each table, in one read. */
  public static List<TableProgress> of(Ledger ledger, List<TablePlan> tables) {
    TreeMap<Integer, Ledger.Copied> all = new TreeMap<>(ledger.chunks(0, Integer.MAX_VALUE));
    return tables.stream()
        .map(
            table ->
                new TableProgress(
                    table, all.subMap(table.firstChunk(), table.firstChunk() + table.chunks())))
        .toList();
  }

  public static WorkTotals total(List<TableProgress> tables) {
    return tables.stream().map(TableProgress::totals).reduce(WorkTotals.NONE, WorkTotals::plus);
  }

  public boolean complete() {
    return chunks.size() == table.chunks();
  }

  /** A scan of keys adds chunks and bytes, but no rows. */
  public WorkTotals totals() {
    WorkTotals totals = WorkTotals.NONE;
    for (Map.Entry<Integer, Ledger.Copied> chunk : chunks.entrySet()) {
      Ledger.Copied copied = chunk.getValue();
      totals =
          totals.plus(
              new WorkTotals(
                  1,
                  table.scansKeys(chunk.getKey()) ? 0 : copied.rows(),
                  copied.bytes(),
                  copied.rejected()));
    }
    return totals;
  }

  public Set<String> instants() {
    return chunks.values().stream().map(Ledger.Copied::instant).collect(toSet());
  }

  /** The one instant that all the tables' chunks have, if they share a snapshot's. */
  public static Optional<String> instantOf(List<TableProgress> tables) {
    List<String> instants =
        tables.stream().flatMap(table -> table.instants().stream()).distinct().toList();
    return instants.size() == 1
        ? Optional.of(instants.get(0)).filter(instant -> !instant.isEmpty())
        : Optional.empty();
  }

  /**
   * Whether a target that can lose rows, or keep those of a failed attempt, holds what the ledger
   * says.
   */
  public boolean agreesWith(SinkSession sink) {
    return table.loads().stream().allMatch(load -> holds(sink, load, rows(load)));
  }

  /** Whether every target holds as many rows as the ledger says, whatever its storage. */
  public boolean countsAgree(SinkSession sink) {
    return table.loads().stream()
        .allMatch(load -> sink.tables().count(load.target()) == rows(load));
  }

  /**
   * Whether a target is gone, or has fewer rows than its chunks wrote. Counts them, so it is not
   * cheap.
   */
  public boolean hasLostRows(SinkTables tables) {
    return table.loads().stream()
        .anyMatch(
            load -> !tables.exists(load.target()) || tables.count(load.target()) < rows(load));
  }

  private long rows(TablePlan.Load load) {
    boolean keys = !load.target().equals(table.rows().target());
    return chunks.entrySet().stream()
        .filter(chunk -> table.scansKeys(chunk.getKey()) == keys)
        .mapToLong(chunk -> chunk.getValue().rows())
        .sum();
  }

  private static boolean holds(SinkSession sink, TablePlan.Load load, long rows) {
    return load.storage() == Table.Storage.ORDINARY || sink.tables().count(load.target()) == rows;
  }
}
