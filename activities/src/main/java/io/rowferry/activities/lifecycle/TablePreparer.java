package io.rowferry.activities.lifecycle;

import static java.util.stream.Collectors.joining;

import io.rowferry.activities.ledger.CreatedColumns;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.SinkTableIdentities;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.plan.ReplacementPlanner;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.publish.PostLoadBuilder;
import io.rowferry.activities.publish.SinkContentsReporter;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.DirectWrites;
import io.rowferry.connectors.sink.Feeds;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Creates or empties a group of tables and their staging tables, in one transaction. A retry skips
 * the tables that the ledger records as prepared.
 */
final class TablePreparer {
  private final Run run;
  private final SinkSession sink;
  private final Ledger ledger;

  TablePreparer(Run run, SinkSession sink) {
    this.run = run;
    this.sink = sink;
    this.ledger = new Ledger(sink, run.id());
  }

  void prepare(List<TablePlan> group) {
    // Publishing takes the same lock, so a delayed attempt cannot drop what publishing has built.
    String step = RunPlan.lockOfGroup(group.get(0).number());
    sink.locks().enter(run.id(), step);
    if (!Constraints.areTransactional(sink)) {
      // Commit this first: a crash would restore the watermarks, but not the rows.
      new Leases(sink, run.id()).fenceAll(group);
      forgetWatermarks(ledger.notYetAt(Ledger.Stage.PREPARED, group));
      sink.commit();
      sink.locks().enter(run.id(), step);
    }
    prepareLocked(group);
    sink.commit();
  }

  private void prepareLocked(List<TablePlan> group) {
    new Leases(sink, run.id()).fenceAll(group);
    List<TablePlan> unpublished = ledger.notYetAt(Ledger.Stage.PUBLISHED, group);
    List<TablePlan> fresh = ledger.notYetAt(Ledger.Stage.PREPARED, unpublished);
    Map<Integer, Ledger.Outcome> outcomes = new HashMap<>();
    fresh.forEach(
        table ->
            outcomes.put(
                table.number(),
                new Ledger.Outcome(
                    StepFailures.at("Table " + table.sink(), () -> oldRows(table)), List.of())));
    // Drop them on a resume too, because a stopped run restores them.
    unpublished.stream()
        .filter(table -> !table.staged())
        .forEach(
            table ->
                StepFailures.doAt(
                    "Table " + table.sink(),
                    () -> {
                      Constraints.dropAll(sink, table.structure().obstacles());
                      Constraints.dropAll(sink, table.structure().indexes());
                    }));
    // Before the DDL, which may commit.
    forgetWatermarks(fresh);
    fresh.forEach(table -> StepFailures.doAt("Table " + table.sink(), () -> shape(table)));
    // Fence again, because DDL that commits releases the locks on the leases.
    new Leases(sink, run.id()).fenceAll(fresh);
    List<TableName> emptied =
        fresh.stream()
            .filter(
                table ->
                    table.staged()
                        ? table.rows().kind() == TablePlan.Target.USER_STAGING
                        : isEmptiedFirst(table))
            .map(table -> table.rows().target())
            .toList();
    if (sink.has(SinkTables.class)) {
      StepFailures.doAt(
          "Emptying " + emptied.stream().limit(3).map(TableName::toString).collect(joining(", ")),
          () -> sink.get(SinkTables.class).truncate(emptied));
    }
    fresh.forEach(table -> SinkContentsReporter.noteIfMissing(sink, ledger, table));
    fresh.forEach(table -> sink.createImplicitly(table.sink()));
    CreatedColumns.add(sink, fresh);
    new SinkTableIdentities(sink, run.id()).recordIds(unpublished);

    ledger.record(Ledger.Stage.PREPARED, outcomes);
  }

  private boolean isEmptiedFirst(TablePlan table) {
    return !table.staged() && !table.created() && run.job().sink().emptyFirst();
  }

  /**
   * Counts the rows that the table will lose, if the statement that removes them cannot count them.
   * Refuses a table that is to be loaded directly and has gained rows.
   */
  private long oldRows(TablePlan table) {
    if (table.created() || !(sink.has(SinkTables.class) && sink.has(DirectWrites.class))) {
      return 0;
    }
    if (isEmptiedFirst(table)
        || (table.mode() == Mode.COMPLETE_ATOMIC && !sink.has(Transactions.class))) {
      // An account may be allowed to empty a table that it may not read.
      AtomicLong rows = new AtomicLong(SinkContentsReporter.UNCOUNTED);
      new PostLoadBuilder(sink)
          .attempt(() -> rows.set(sink.get(SinkTables.class).count(table.sink())));
      return rows.get();
    }
    if (!table.staged() && !sink.get(SinkTables.class).isEmpty(table.sink())) {
      throw StoreException.permanent(
          "The run was planned to load it directly, and now it has rows that the run cannot account for. Run the job again, which keeps them until the new ones are all there.");
    }
    return 0;
  }

  private void forgetWatermarks(List<TablePlan> fresh) {
    if (sink.has(SinkTables.class)) {
      fresh.stream()
          .filter(table -> !table.staged() || table.created())
          .forEach(table -> new TablePositions(sink).forgetWatermarks(table.sink()));
    }
  }

  /**
   * Creates or alters the tables. If DDL commits implicitly, an earlier attempt may have done some
   * of it.
   */
  private void shape(TablePlan table) {
    if (table.created() && !sink.get(SinkTables.class).exists(table.sink())) {
      table.structure().creation().forEach(sink.get(DdlExecutor.class)::execute);
    } else if (table.created() && !sink.get(SinkTables.class).isEmpty(table.sink())) {
      throw StoreException.permanent(
          "It was missing when the run was planned, and now it has rows. Run the job again.");
    }
    table
        .structure()
        .additions()
        .forEach(
            (column, statements) -> {
              if (sink.catalog()
                  .describe(table.sink())
                  .column(column)
                  .filter(now -> !SchemaDriftCheck.awaitsWidening(table, now))
                  .isEmpty()) {
                statements.forEach(sink.get(DdlExecutor.class)::execute);
              }
            });

    table.loads().stream()
        .filter(
            load ->
                load.kind() == TablePlan.Target.OWN_STAGING || load.kind() == TablePlan.Target.TWIN)
        .forEach(load -> createStaging(table, load));
    if (table.mode() == Mode.COMPLETE_ATOMIC
        && table.rows().kind() == TablePlan.Target.OWN_STAGING) {
      // If the account may not do this, publishing finds any bad row and keeps the old rows.
      new PostLoadBuilder(sink)
          .attempt(
              () -> sink.get(Staging.class).addValidation(table.rows().target(), table.sink()));
      if (run.job().maxRejects() > 0) {
        StagingKeys.add(sink, table);
      }
    }
  }

  private void createStaging(TablePlan table, TablePlan.Load load) {
    try {
      if (load.kind() == TablePlan.Target.TWIN) {
        ShadowTables.Pair pair = new ShadowTables.Pair(table.sink(), load.target());
        sink.get(ShadowTables.class)
            .create(pair, table.structure().indexes().stream().map(SchemaObject::name).toList());
        // Only a key that is there during the load can reject a single row.
        if (load.chunks() > 1 && run.job().maxRejects() == 0) {
          sink.get(ShadowTables.class).deferPrimaryKey(pair);
        }
      } else if (table.mode() == Mode.INCREMENTAL && sink.has(Feeds.class)) {
        sink.get(Feeds.class).createStaging(load.target());
      } else {
        sink.get(Staging.class).create(load.target(), table.sink(), load.mapping().targetNames());
        if (table.mode() == Mode.COMPLETE_ATOMIC) {
          sink.find(AtomicReplace.class).ifPresent(target -> target.expectReplace(load.target()));
        }
      }
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED || table.mode() != Mode.COMPLETE_ATOMIC) {
        throw e;
      }
      throw StoreException.permanent(
          "Its rows stay until the new ones are all in a staging table, which the account may not create ("
              + e.reason()
              + "). Grant that, or give --sink-staging-schema or --sink-staging-table. In complete mode, "
              + ReplacementPlanner.OR_EMPTY_FIRST);
    }
  }
}
