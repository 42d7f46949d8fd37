package io.rowferry.activities.lifecycle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import io.rowferry.activities.ledger.ChunkAttempts;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.RunRegistry;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.AuditResult;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.SourceSnapshot;
import io.rowferry.workflows.run.TaskPage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares the sink with the ledger. It lists the pending tasks, and restarts tables that have lost
 * rows.
 */
public final class ChunkAuditor {
  private final Run run;
  private final SinkSession sink;
  private final Ledger ledger;

  public ChunkAuditor(Run run, SinkSession sink) {
    this.run = run;
    this.sink = sink;
    this.ledger = new Ledger(sink, run.id());
  }

  /**
   * Lists pending tasks. If finished chunks must be compared with a new snapshot, that is the only
   * task.
   */
  public TaskPage pending(int first, int count, RunSnapshot snapshot) {
    SnapshotRecord snapshotRecord =
        snapshot.await(
            sink,
            found ->
                Optional.of(found)
                    .filter(
                        held ->
                            !snapshot.isHeldElsewhere(held)
                                || isCurrent(held, snapshot.attempt())));
    String worker = RunSnapshot.worker(snapshotRecord).orElse(null);
    if (snapshotRecord.recheck()) {
      return new TaskPage(
          List.of(
              new TaskPage.Task(
                  TaskPage.RECHECK, "Compare the finished chunks with a new snapshot")),
          null,
          worker);
    }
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
        pending, first + count < ledger.plan().outline().tasks() ? first + count : null, worker);
  }

  /**
   * The record outlives the worker that wrote it. It is current if it is unchanged after a
   * heartbeat.
   */
  private boolean isCurrent(SnapshotRecord snapshotRecord, Attempt attempt) {
    if (new RunRegistry(sink).alive(List.of(run.id()), attempt).isEmpty()) {
      throw StoreException.retryable("No worker holds the source's snapshot.");
    }
    return SnapshotRecord.of(ledger).equals(Optional.of(snapshotRecord));
  }

  public AuditResult audit() {
    List<TablePlan> tables = ledger.tables();
    if (tables.isEmpty()) {
      throw Leases.lost();
    }
    for (TablePlan table : tables) {
      // An earlier attempt may have left a row that the last one did not read, or merged two rows.
      boolean rewritten = new ChunkAttempts(sink, run.id()).anyRepeated(table);
      if (rewritten
          || table.loads().stream().anyMatch(load -> load.storage() != Table.Storage.ORDINARY)) {
        sink.locks().enter(run.id(), "audit");
        TableProgress progress = new TableProgress(table, ledger.chunks(table));
        if (!ledger.reached(Ledger.Stage.PUBLISHED, table)
            && !(rewritten ? progress.countsAgree(sink) : progress.agreesWith(sink))) {
          restart(table);
        }
        sink.commit();
      }
    }
    List<TableProgress> all = TableProgress.of(ledger, tables);
    boolean complete = all.stream().allMatch(TableProgress::complete);
    Optional<SnapshotRecord> snapshotRecord =
        run.job().source().snapshot() == null ? SnapshotRecord.of(ledger) : Optional.empty();
    if (complete
        && snapshotRecord.isPresent()
        && !staleTables(all, snapshotRecord.get()).isEmpty()) {
      sink.locks().enter(run.id(), "audit");
      SnapshotRecord.change(ledger, latest -> latest.withRecheck(true));
      sink.commit();
      complete = false;
    }
    if (complete && snapshotRecord.isPresent() && run.job().needsOneInstant()) {
      refuseTwoInstants(all);
    }
    SourceSnapshot snapshot =
        snapshotRecord
            .filter(open -> open.id() != null && !open.instant().isEmpty())
            .map(
                open ->
                    TableProgress.instantOf(all).equals(Optional.of(open.instant()))
                        ? new SourceSnapshot(
                            requireNonNull(open.id()), RunSnapshot.worker(open).orElse(null))
                        : SourceSnapshot.LOST)
            .orElse(null);
    return new AuditResult(complete, TableProgress.total(all), snapshot);
  }

  /**
   * Finds the tables whose finished chunks must be compared with the snapshot before the run
   * continues. That includes tables split by physical location, such as ctid, even if the job
   * allows inconsistency.
   */
  public List<TableProgress> staleTables(List<TableProgress> all, SnapshotRecord snapshotRecord) {
    if (SnapshotReads.PRESENT.equals(snapshotRecord.id()) || isOfOneInstant(all)) {
      return List.of();
    }
    return all.stream()
        .filter(table -> !Set.of(snapshotRecord.instant()).containsAll(table.instants()))
        .filter(
            table ->
                run.job().needsOneInstant()
                    || (table.table().loads().stream().anyMatch(TablePlan.Load::physical)
                        && !isOfOneInstant(List.of(table))))
        .filter(table -> !ledger.reached(Ledger.Stage.PUBLISHED, table.table()))
        // Copying the chunks again could append rows that the target already has.
        .filter(
            table ->
                table.table().mode() != Mode.APPEND
                    || !sink.get(Staging.class).mayBePublished(table.table().rows().target()))
        .toList();
  }

  /**
   * Fails if published tables are from an earlier snapshot than the others. They cannot be updated.
   */
  private void refuseTwoInstants(List<TableProgress> all) {
    if (TableProgress.instantOf(all).isPresent()) {
      return;
    }
    Map<Boolean, List<TableProgress>> published =
        all.stream()
            .collect(
                partitioningBy(table -> ledger.reached(Ledger.Stage.PUBLISHED, table.table())));
    if (TableProgress.instantOf(requireNonNull(published.get(true))).isPresent()
        && TableProgress.instantOf(requireNonNull(published.get(false))).isPresent()) {
      throw StoreException.permanent(
          "Some tables were published before the source's snapshot was lost, so the others "
              + "can no longer be of the same instant. Run the job again, or finish this run with"
              + " --resume --allow-inconsistent.");
    }
  }

  private static boolean isOfOneInstant(List<TableProgress> tables) {
    return tables.stream().allMatch(TableProgress::complete)
        && TableProgress.instantOf(tables).isPresent();
  }

  /** Empties the table's targets and deletes its chunk records. No chunk in progress can commit. */
  public void restart(TablePlan table) {
    new Leases(sink, run.id()).restart(table);
    if (!ledger.reached(Ledger.Stage.PUBLISHED, table)) {
      // This comes first, so that a chunk that begins or ends during the delete makes the commit
      // fail.
      new ChunkAttempts(sink, run.id()).forget(table);
      if (table.rows().storage() == Table.Storage.NO_TRANSACTIONS) {
        // MySQL refuses to write to such a table in a transaction that has written to the ledger.
        sink.get(SinkTables.class).truncate(List.of(table.rows().target()));
      } else if (sink.has(SinkTables.class)) {
        table.loads().forEach(load -> sink.get(SinkTables.class).deleteRows(load.target()));
      }
      RunCleanup.forgetChunks(sink, run.id(), table);
    }
  }
}
