package io.rowferry.activities.publish;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DirectWrites;
import io.rowferry.connectors.sink.Feeds;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves a group's staged rows into its tables and saves their watermarks, in one transaction. */
final class StagingSwap {
  private final Run run;
  private final SinkSession sink;
  private final Ledger ledger;

  StagingSwap(Run run, SinkSession sink) {
    this.run = run;
    this.sink = sink;
    this.ledger = new Ledger(sink, run.id());
  }

  /** Returns empty, and writes nothing, if any table is missing chunks or rows. */
  Optional<Map<Integer, Ledger.Outcome>> publish(List<TablePlan> group) {
    ShadowTableSwap shadowSwap = new ShadowTableSwap(sink, run.id());
    Map<Integer, Ledger.Outcome> swapped = shadowSwap.finished(group);
    if (!swapped.isEmpty()) {
      return Optional.of(swapped);
    }
    for (TableProgress progress : TableProgress.of(ledger, group)) {
      if (!progress.complete() || !progress.agreesWith(sink)) {
        return Optional.empty();
      }
    }
    List<TablePlan> staged = group.stream().filter(TablePlan::staged).toList();
    // First, because dropping an index may commit.
    staged.forEach(table -> Constraints.dropAll(sink, table.structure().indexes()));
    new Leases(sink, run.id()).fenceAll(staged);
    List<SchemaObject> obstacles =
        staged.stream().flatMap(table -> table.structure().obstacles().stream()).toList();
    Constraints.dropAll(sink, obstacles);
    List<TablePlan> shadowed = group.stream().filter(TablePlan::hasShadowTable).toList();
    Map<Integer, Ledger.Outcome> outcomes =
        moveAll(group.stream().filter(table -> !table.hasShadowTable()).toList(), shadowed);
    // Swap last, because a swap blocks readers until the commit.
    if (!shadowed.isEmpty()) {
      outcomes.putAll(shadowSwap.swap(shadowed).orElseGet(() -> moveAll(shadowed, List.of())));
    }
    if (Constraints.areTransactional(sink)) {
      obstacles.forEach(
          object ->
              StepFailures.doAt(
                  "The new rows break " + object,
                  () -> sink.get(Constraints.class).create(object)));
    }
    return Optional.of(outcomes);
  }

  /**
   * Moves the rows and checks foreign keys, except those of the tables that are still {@code
   * toCome}.
   */
  private Map<Integer, Ledger.Outcome> moveAll(List<TablePlan> tables, List<TablePlan> toCome) {
    Map<Integer, Long> deleted = new HashMap<>();
    // Clear child tables first, for a store that always enforces foreign keys.
    for (TablePlan table : Lists.reverse(tables)) {
      deleted.put(table.number(), StepFailures.at("Table " + table.sink(), () -> clear(table)));
    }
    for (TablePlan table : tables) {
      deleted.merge(
          table.number(), StepFailures.at("Table " + table.sink(), () -> move(table)), Long::sum);
    }
    List<TableName> unchecked = toCome.stream().map(TablePlan::sink).toList();
    Map<Integer, Ledger.Outcome> outcomes = new HashMap<>();
    for (TablePlan table : tables) {
      long rows = requireNonNull(deleted.get(table.number()));
      if (table.staged()) {
        ConstraintValidator.refuse(sink, table, rows > 0, unchecked);
      }
      outcomes.put(table.number(), new Ledger.Outcome(rows, List.of()));
    }
    return outcomes;
  }

  /** Returns the number of rows to be replaced. Deletes them now if the sink has transactions. */
  private long clear(TablePlan table) {
    if (table.mode() != Mode.COMPLETE_ATOMIC) {
      return 0;
    }
    if (sink.has(Transactions.class)) {
      return sink.get(Merging.class).deleteWithin(table.sink(), table.sinkFilter());
    }
    return sink.has(DirectWrites.class)
        ? ledger
            .outcomes(Ledger.Stage.PREPARED)
            .getOrDefault(table.number(), Ledger.Outcome.PLAIN)
            .deleted()
        : SinkContentsReporter.UNCOUNTED;
  }

  /** Returns the number of rows that were deleted because the source lacks them. */
  private long move(TablePlan table) {
    RowMapping mapping = table.rows().mapping();
    TableName rows = table.rows().target();
    long deleted = 0;
    switch (table.mode()) {
      case COMPLETE -> {}
      case COMPLETE_ATOMIC -> {
        if (sink.has(Transactions.class)) {
          sink.get(Staging.class).append(table.sink(), rows, mapping.targets());
        } else {
          sink.get(AtomicReplace.class).replace(table.sink(), rows, mapping.targets());
        }
        new TablePositions(sink).forgetWatermarks(table.sink());
      }
      case APPEND -> sink.get(Staging.class).append(table.sink(), rows, mapping.targets());
      case INCREMENTAL -> deleted = sink.has(Feeds.class) ? addToFeed(table) : merge(table);
    }
    if (table.watermark() != null) {
      new TablePositions(sink).remember(table.sink(), table.watermark());
    }
    return deleted;
  }

  private long addToFeed(TablePlan table) {
    RowMapping mapping = table.rows().mapping();
    TablePlan.Load keys = table.keys();
    return sink.get(Feeds.class)
        .publish(
            table.sink(),
            table.rows().target(),
            keys == null ? null : keys.target(),
            mapping.targets(),
            mapping.key());
  }

  private long merge(TablePlan table) {
    RowMapping mapping = table.rows().mapping();
    TableName rows = table.rows().target();
    Merging merging = sink.get(Merging.class);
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
    // Delete before merging, so that a row that appeared after the key scan is not treated as
    // missing.
    long deleted =
        keys == null
            ? 0
            : merging.deleteAbsent(table.sink(), keys.target(), mapping.key(), table.sinkFilter());
    merging.merge(table.sink(), rows, mapping.targetNames(), mapping.key());
    return deleted;
  }
}
