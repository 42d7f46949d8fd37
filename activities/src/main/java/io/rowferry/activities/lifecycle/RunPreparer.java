package io.rowferry.activities.lifecycle;

import io.rowferry.activities.copy.RejectedRows;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Parallel;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.run.Run;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Runs the user's SQL for before the load, and then prepares each group of tables. */
public final class RunPreparer {
  private final Run run;
  private final StorePools stores;
  private final Attempt attempt;

  /** The groups, and how many of them may be created at once. */
  private record Groups(List<List<TablePlan>> all, int threads) {}

  public RunPreparer(Run run, StorePools stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
  }

  public void prepare() {
    Groups groups = stores.writing(run.job().sink(), attempt, this::begin);
    Queue<List<TablePlan>> pending = new ConcurrentLinkedQueue<>(groups.all());
    if (groups.threads() > 1) {
      createInParallel(pending, groups.threads());
    }
    pending.forEach(this::prepare);
  }

  private Groups begin(SinkSession sink) {
    Ledger ledger = new Ledger(sink, run.id());
    List<TablePlan> tables = ledger.tables();
    RunPlan plan = ledger.plan();
    sink.rollback();
    UserStatements.runOnce(sink, run.id(), tables.get(0), "before", run.job().sink().beforeSql());
    if (!run.job().sink().beforeSql().isEmpty()) {
      tables.stream()
          .filter(table -> !ledger.reached(Ledger.Stage.PREPARED, table))
          .forEach(
              table ->
                  SchemaDriftCheck.checkSink(
                      sink,
                      table,
                      false,
                      "The SQL to run before the load comes after planning; make such a change before the job."));
      sink.rollback();
    }
    if (run.job().maxRejects() > 0) {
      RejectedRows.createTable(sink);
    }
    // Some sinks, such as DuckDB and Oracle, commit in the middle of a group. They get one thread.
    return new Groups(
        plan.groups().stream().map(group -> group.stream().map(tables::get).toList()).toList(),
        sink.find(Constraints.class).filter(Constraints::changesInTransaction).isPresent()
            ? ConnectionLimit.threads(run.job(), plan.outline().window())
            : 1);
  }

  /**
   * Prepares groups that have only new tables, and removes them from {@code pending}. Two groups
   * collide if both create one schema or type. One then fails, and succeeds in the next round.
   */
  private void createInParallel(Queue<List<TablePlan>> pending, int threads) {
    int before;
    do {
      before = pending.size();
      try {
        Parallel.forEach(
            pending.stream().filter(group -> group.stream().allMatch(TablePlan::created)).toList(),
            threads,
            group -> {
              prepare(group);
              pending.removeIf(other -> other.get(0).number() == group.get(0).number());
            });
        return;
      } catch (StoreException e) {
        // Any other cause comes again when the group is prepared alone, and is reported then.
      }
    } while (pending.size() < before);
  }

  private void prepare(List<TablePlan> group) {
    stores.writing(
        run.job().sink(),
        attempt,
        sink -> {
          new TablePreparer(run, sink).prepare(group);
          return true;
        });
  }
}
