package io.rowferry.activities.publish;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.Progress;
import io.rowferry.activities.ledger.TableMarks;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.value.Mapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves a group's staged rows into its tables, with their watermarks, inside one transaction. */
final class Swap {
  private final Run run;
  private final SinkSession sink;
  private final Ledger ledger;

  Swap(Run run, SinkSession sink) {
    this.run = run;
    this.sink = sink;
    this.ledger = new Ledger(sink, run.id());
  }

  /** Empty, with nothing written, if some table is not whole. */
  Optional<Map<Integer, Ledger.Outcome>> publish(List<TablePlan> group) {
    for (TablePlan table : group) {
      Progress progress = new Progress(table, ledger.chunks(table));
      if (!progress.complete() || !progress.agreesWith(sink)) {
        return Optional.empty();
      }
    }
    List<TablePlan> staged = group.stream().filter(TablePlan::staged).toList();
    // First, because dropping an index may commit.
    staged.forEach(table -> table.structure().indexes().forEach(sink.constraints()::drop));
    new Leases(sink, run.id()).fenceAll(staged);
    List<SchemaObject> obstacles =
        staged.stream().flatMap(table -> table.structure().obstacles().stream()).toList();
    obstacles.forEach(sink.constraints()::drop);
    Map<Integer, Ledger.Outcome> outcomes = new HashMap<>();
    group.forEach(
        table ->
            outcomes.put(
                table.number(),
                new Ledger.Outcome(
                    Failures.at("Table " + table.sink(), () -> move(table)), List.of())));
    if (sink.constraints().changesInTransaction()) {
      obstacles.forEach(
          object ->
              Failures.doAt(
                  "The new rows break " + object, () -> sink.constraints().create(object)));
    }
    staged.forEach(
        table ->
            Orphans.refuse(
                sink, table, requireNonNull(outcomes.get(table.number())).deleted() > 0));
    return Optional.of(outcomes);
  }

  /** Gives the number of rows deleted as missing. */
  private long move(TablePlan table) {

    Mapping mapping = table.rows().mapping();
    TableName rows = table.rows().target();
    long deleted = 0;
    switch (table.mode()) {
      case COMPLETE -> {}
      case COMPLETE_ATOMIC -> {
        if (table.sinkFilter() == null) {
          sink.staging().publish(table.sink(), rows, mapping.targets(), true);
        } else {
          sink.merging().deleteWithin(table.sink(), table.sinkFilter());
          sink.staging().insertAll(table.sink(), rows, mapping.targetNames());
        }
        new TableMarks(sink).forgetWatermarks(table.sink());
      }
      case APPEND -> sink.staging().publish(table.sink(), rows, mapping.targets(), false);
      case INCREMENTAL -> {
        Merging merging = sink.merging();
        merging
            .repeatedKey(rows, mapping.key())
            .ifPresent(
                key -> {
                  throw StoreException.permanent(
                      "The source has more than one row with ("
                          + String.join(", ", mapping.key())
                          + ") = ("
                          + key
                          + "), as the sink compares them.");
                });
        TablePlan.Load keys = table.keys();
        // Before the merge, so that a row that came after the scan of the keys is not taken for
        // missing.
        deleted =
            keys == null
                ? 0
                : merging.deleteAbsent(
                    table.sink(), keys.target(), mapping.key(), table.sinkFilter());
        merging.merge(table.sink(), rows, mapping.targetNames(), mapping.key());
      }
    }
    if (table.watermark() != null) {
      new TableMarks(sink).remember(table.sink(), table.watermark());
    }
    return deleted;
  }
}
