package io.rowferry.activities.publish;

import static java.util.stream.Collectors.toMap;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.SinkTableIdentities;
import io.rowferry.activities.ledger.SkippedRows;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.ledger.WatermarkTableIdentities;
import io.rowferry.activities.lifecycle.UserStatements;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Parallel;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.source.RowSkipping;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes each group of tables in three transactions: rows, then indexes, then foreign keys. Each
 * has its ledger record, so a retry continues where the last attempt stopped.
 */
public final class TablePublisher {
  private final Run run;
  private final StorePools stores;
  private final Attempt attempt;

  public TablePublisher(Run run, StorePools stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
  }

  /** Returns null if rows have been lost since the audit and must be copied again. */
  public @Nullable ReplicationResult publish() {
    RunPlan plan = writing(sink -> new Ledger(sink, run.id()).plan());
    List<TablePlan> tables = writing(sink -> new Ledger(sink, run.id()).tables());
    List<List<TablePlan>> groups =
        plan.groups().stream().map(group -> group.stream().map(tables::get).toList()).toList();
    int threads = ConnectionLimit.threads(run.job(), plan.outline().window());
    AtomicBoolean whole = new AtomicBoolean(true);
    Work moving =
        (sink, pending) -> {
          new SinkTableIdentities(sink, run.id()).refuseReplaced(pending);
          Optional<Map<Integer, Ledger.Outcome>> outcomes =
              new StagingSwap(run, sink).publish(pending);
          whole.compareAndSet(true, outcomes.isPresent());
          return outcomes.orElse(Map.of());
        };
    boolean transactional = writing(sink -> sink.has(Transactions.class));
    Parallel.forEach(
        groups,
        threads,
        group -> {
          if (transactional || group.stream().noneMatch(TablePlan::staged)) {
            stage(Ledger.Stage.PUBLISHED, group, moving);
          } else {
            group.forEach(table -> publishAlone(group, table, moving));
          }
        });
    if (!whole.get()) {
      return null;
    }
    if (plan.sharesSnapshot() && !run.job().verifies()) {
      releaseSnapshot();
    }
    List<List<TablePlan>> builds =
        groups.stream()
            .flatMap(
                group ->
                    group.stream().anyMatch(table -> table.chunks() > 1)
                        ? group.stream().map(List::of)
                        : Stream.of(group))
            .toList();
    Parallel.forEach(
        builds,
        threads,
        group ->
            stage(
                Ledger.Stage.BUILT,
                group,
                each((builder, table) -> builder.build(table, run.job().sink().analyze()))));
    // Add foreign keys last and one group at a time. Each locks two tables and needs its parent's
    // key.
    Work linking = each((builder, table) -> builder.link(table, run.job().sink().allowOrphans()));
    groups.forEach(group -> stage(Ledger.Stage.LINKED, group, linking));
    List<String> warnings = moveSequences(tables);
    return writing(
        sink -> {
          StepFailures.doAt(
              "The rows are in the sink, and a resume does only what is left",
              () ->
                  UserStatements.runOnce(
                      sink, run.id(), tables.get(0), "after", run.job().sink().afterSql()));
          List<String> all = new ArrayList<>(warnings);
          all.addAll(new SkippedRows(sink, run.id()).warnings(tables, this::skippedRowsWarning));
          return ResultBuilder.of(sink, new Ledger(sink, run.id()), plan, tables, all);
        });
  }

  /**
   * Releases the snapshot early, so that its locks do not block the source's writers or the user's
   * SQL.
   */
  private void releaseSnapshot() {
    writing(
        sink -> {
          sink.locks().enter(run.id(), "release");
          SnapshotRecord.remove(new Ledger(sink, run.id()));
          sink.commitLazily();
          return true;
        });
  }

  /**
   * Moving a counter may change the table's id. The new id is recorded, so the watermark stays
   * valid.
   */
  private List<String> moveSequences(List<TablePlan> tables) {
    List<TablePlan> marked =
        writing(
            sink ->
                tables.stream().filter(new WatermarkTableIdentities(sink)::hasRecordedId).toList());
    List<String> warnings = SequenceMover.move(run.job(), tables, stores, attempt);
    if (!marked.isEmpty()) {
      writing(
          sink -> {
            sink.locks().enter(run.id(), "sequences");
            new Leases(sink, run.id()).fenceAll(marked);
            marked.forEach(
                table -> new WatermarkTableIdentities(sink).recordId(Ledger.Stage.LINKED, table));
            sink.commit();
            return true;
          });
    }
    return warnings;
  }

  /**
   * The work of a stage on the tables that have not reached it. It returns the outcomes to record.
   */
  private interface Work {
    Map<Integer, Ledger.Outcome> on(SinkSession sink, List<TablePlan> pending);
  }

  private static Work each(BiFunction<PostLoadBuilder, TablePlan, List<String>> work) {
    return (sink, pending) ->
        pending.stream()
            .collect(
                toMap(
                    TablePlan::number,
                    table ->
                        new Ledger.Outcome(
                            0,
                            StepFailures.at(
                                "Table " + table.sink(),
                                () -> work.apply(new PostLoadBuilder(sink), table)))));
  }

  /**
   * Publishes one table in a sink without transactions, where the table changes before its record
   * does. The table is first marked as in doubt, so that a failure can report what it may hold.
   */
  private void publishAlone(List<TablePlan> group, TablePlan table, Work moving) {
    if (!table.staged()) {
      stage(Ledger.Stage.PUBLISHED, group, List.of(table), moving);
      return;
    }
    markInDoubt(table, true);
    try {
      stage(Ledger.Stage.PUBLISHED, group, List.of(table), moving);
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT
          && !attempt.isCancelled()
          && table.mode() == Mode.COMPLETE_ATOMIC) {
        markInDoubt(table, false);
      }
      throw e;
    }
  }

  private void markInDoubt(TablePlan table, boolean inDoubt) {
    writing(
        sink -> {
          new Leases(sink, run.id()).fence(table);
          SinkContentsReporter.markInDoubt(new Ledger(sink, run.id()), table, inDoubt);
          sink.commit();
          return true;
        });
  }

  private void stage(Ledger.Stage stage, List<TablePlan> group, Work work) {
    stage(stage, group, group, work);
  }

  /** Takes some tables of a group through the stage, under the group's lock. */
  private void stage(Ledger.Stage stage, List<TablePlan> group, List<TablePlan> tables, Work work) {
    writing(
        sink -> {
          Ledger ledger = new Ledger(sink, run.id());
          sink.locks().enter(run.id(), RunPlan.lockOfGroup(group.get(0).number()));
          new Leases(sink, run.id()).fenceAll(tables);
          Map<Integer, Ledger.Outcome> outcomes = work.on(sink, ledger.notYetAt(stage, tables));
          ledger.record(stage, outcomes);
          List<TablePlan> done =
              group.stream().filter(table -> outcomes.containsKey(table.number())).toList();
          new SinkTableIdentities(sink, run.id()).recordIds(done);
          done.forEach(table -> new WatermarkTableIdentities(sink).recordId(stage, table));
          sink.commit();
          return outcomes;
        });
  }

  private String skippedRowsWarning(String table, long rows) {
    return stores.reading(
        run.job().source(),
        attempt,
        source -> source.get(RowSkipping.class).skippedRowsWarning(table, rows));
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.job().sink(), attempt, work);
  }
}
