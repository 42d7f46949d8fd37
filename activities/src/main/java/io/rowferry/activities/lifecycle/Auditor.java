package io.rowferry.activities.lifecycle;

import io.rowferry.activities.ledger.ChunkAttempts;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.Progress;
import io.rowferry.activities.ledger.SnapshotNote;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.run.Audit;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.TaskPage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares the sink with the ledger, and starts over the tables whose chunks do not make a whole.
 */
public final class Auditor {
  private final Run run;
  private final SinkSession sink;
  private final Ledger ledger;

  public Auditor(Run run, SinkSession sink) {
    this.run = run;
    this.sink = sink;
    this.ledger = new Ledger(sink, run.id());
  }

  public TaskPage pending(int first, int count) {
    Map<Integer, Task> tasks = ledger.tasks(first, first + count);
    if (tasks.isEmpty()) {
      throw Leases.lost();
    }
    List<Integer> numbers =
        tasks.values().stream()
            .flatMap(task -> task.chunks().stream())
            .map(Task.Chunk::number)
            .toList();
    Set<Integer> done =
        ledger.chunks(Collections.min(numbers), Collections.max(numbers) + 1).keySet();
    List<TaskPage.Task> pending =
        tasks.entrySet().stream()
            .filter(
                task ->
                    !task.getValue().chunks().stream()
                        .map(Task.Chunk::number)
                        .allMatch(done::contains))
            .map(task -> new TaskPage.Task(task.getKey(), task.getValue().label()))
            .toList();
    return new TaskPage(
        pending, first + count < ledger.plan().outline().tasks() ? first + count : null);
  }

  public Audit audit() {
    sink.locks().enter(run.id(), "audit");
    restartStale();
    sink.commit();
    List<TablePlan> tables = ledger.tables();
    if (tables.isEmpty()) {
      throw Leases.lost();
    }
    for (TablePlan table : tables) {
      // An earlier attempt may have left a row that the last did not read, or two that it took for
      // one.
      boolean rewritten = new ChunkAttempts(sink, run.id()).anyRepeated(table);
      if (rewritten
          || table.loads().stream().anyMatch(load -> load.storage() != Table.Storage.ORDINARY)) {
        sink.locks().enter(run.id(), "audit");
        Progress progress = new Progress(table, ledger.chunks(table));
        if (!ledger.reached(Ledger.Stage.PUBLISHED, table)
            && !(rewritten ? progress.countsAgree(sink) : progress.agreesWith(sink))) {
          restart(table);
        }
        sink.commit();
      }
    }
    List<Progress> all = Progress.of(ledger, tables);
    return new Audit(all.stream().allMatch(Progress::complete), Progress.total(all));
  }

  /**
   * Ranges of places are right only under one snapshot, and so is every range of a job that
   * requires one.
   */
  void restartStale() {
    Optional<String> current = ledger.note(SnapshotNote.NAME);
    if (current.isEmpty() || run.job().source().snapshot() != null) {
      return;
    }
    List<Progress> all = Progress.of(ledger, ledger.tables());
    boolean wholeRun = run.job().requireSnapshot() && !isOfOneInstant(all);
    for (Progress progress : all) {
      boolean physical = progress.table().loads().stream().anyMatch(TablePlan.Load::physical);
      if ((wholeRun || (physical && !isOfOneInstant(List.of(progress))))
          && !Set.of(current.get()).containsAll(progress.snapshots())) {
        restart(progress.table());
      }
    }
  }

  private static boolean isOfOneInstant(List<Progress> tables) {
    return tables.stream().allMatch(Progress::complete)
        && tables.stream().flatMap(table -> table.snapshots().stream()).distinct().count() == 1;
  }

  /** Empties the table's targets and forgets its chunks. No chunk that is under way can commit. */
  public void restart(TablePlan table) {
    new Leases(sink, run.id()).restart(table);
    if (!ledger.reached(Ledger.Stage.PUBLISHED, table)) {
      // First, so that a chunk that begins or ends while the rows go keeps this from committing.
      new ChunkAttempts(sink, run.id()).forget(table);
      if (table.rows().storage() == Table.Storage.NO_TRANSACTIONS) {
        // MySQL refuses to write to such a table in a transaction that has written to the ledger.
        sink.tables().truncate(List.of(table.rows().target()));
      } else if (sink.abilities().contains(Ability.TABLES)) {
        table.loads().forEach(load -> sink.tables().deleteRows(load.target()));
      }
      WindUp.forgetChunks(sink, run.id(), table);
    }
  }
}
