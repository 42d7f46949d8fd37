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

/** A table's progress, according to the records of its chunks. */
public record TableProgress(TablePlan table, Map<Integer, Ledger.Copied> chunks) {

  /** Reads the progress of all the tables with one query. */
  public static List<TableProgress> of(Ledger ledger, List<TablePlan> tables) {
    int first = tables.stream().mapToInt(TablePlan::firstChunk).min().orElse(0);
    int end =
        tables.stream().mapToInt(table -> table.firstChunk() + table.chunks()).max().orElse(0);
    TreeMap<Integer, Ledger.Copied> all = new TreeMap<>(ledger.chunks(first, end));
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

  /** Adds up the chunks. A key scan counts towards chunks and bytes, but not rows. */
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

  /** Returns the snapshot instant of the tables' chunks, if they all have the same one. */
  public static Optional<String> instantOf(List<TableProgress> tables) {
    List<String> instants =
        tables.stream().flatMap(table -> table.instants().stream()).distinct().toList();
    return instants.size() == 1
        ? Optional.of(instants.get(0)).filter(instant -> !instant.isEmpty())
        : Optional.empty();
  }

  /** Checks the row counts of targets that can lose rows or keep those of a failed attempt. */
  public boolean agreesWith(SinkSession sink) {
    return table.loads().stream().allMatch(load -> holds(sink, load, rows(load)));
  }

  /** Checks the row count of every target against the ledger, whatever its storage. */
  public boolean countsAgree(SinkSession sink) {
    return table.loads().stream()
        .allMatch(load -> sink.get(SinkTables.class).count(load.target()) == rows(load));
  }

  /**
   * Whether a target is missing or has fewer rows than its chunks wrote. It counts rows, which is
   * slow.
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
    return load.storage() == Table.Storage.ORDINARY
        || sink.get(SinkTables.class).count(load.target()) == rows;
  }
}
