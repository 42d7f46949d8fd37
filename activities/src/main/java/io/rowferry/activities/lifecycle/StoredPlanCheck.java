package io.rowferry.activities.lifecycle;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.PlanSignatures;
import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.match.TableJobs;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Transform;
import io.rowferry.workflows.run.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Holds a plan that was found in the ledger against the job, and signs it for this run. Whoever can
 * write to the sink could have changed it, so it may read nothing that the job itself would not.
 */
final class StoredPlanCheck {
  /** A type's name that can stand in a cast, and be nothing more. */
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("[\\w ]*+(\\([\\d, ]++\\))?(?i: with(out)? time zone)?");

  private final Run run;
  private final SourceSession source;
  private final Ledger ledger;
  private final Map<Integer, Task> tasks;
  private final Map<Integer, TablePlan> unpublished = new HashMap<>();
  private final List<ResolvedSource> sides = new ArrayList<>();

  /** Reads both ends, and fails if the plan is not the job's. */
  StoredPlanCheck(Run run, SourceSession source, SinkSession sink, Supplier<TableJobs> tableJobs) {
    this.run = run;
    this.source = source;
    this.ledger = new Ledger(sink, run.id());
    this.tasks = ledger.tasks(0, Integer.MAX_VALUE);
    ledger
        .notYetAt(Ledger.Stage.PUBLISHED, ledger.tables())
        .forEach(table -> unpublished.put(table.number(), table));
    if (!unpublished.isEmpty()) {
      check(tableJobs.get());
    }
  }

  /** The tables that are still to be read. */
  List<ResolvedSource> sides() {
    return sides;
  }

  /** In the sink's transaction. It signs the very records that were checked. */
  void sign() {
    PlanSignatures signatures = new PlanSignatures(run.planKey());
    tasks.forEach(
        (number, task) ->
            ledger.replace(
                number,
                new Task(
                    task.label(),
                    task.chunks().stream()
                        .map(
                            chunk ->
                                Optional.ofNullable(unpublished.get(chunk.table()))
                                    .map(table -> signatures.sign(chunk, table))
                                    .orElse(chunk))
                        .toList())));
  }

  private void check(TableJobs tableJobs) {
    Map<TableName, List<TableJob>> jobs =
        tableJobs.resolve().stream().collect(groupingBy(table -> table.selection().table()));
    Map<Integer, List<String>> bounds =
        tasks.values().stream()
            .flatMap(task -> task.chunks().stream())
            .collect(groupingBy(Task.Chunk::table, mapping(Task.Chunk::bounds, toList())));
    for (TablePlan table : unpublished.values()) {
      RowMapping rows = table.rows().mapping();
      sides.add(
          jobs.getOrDefault(rows.selection().table(), List.of()).stream()
              .map(
                  job ->
                      ResolvedSource.describe(source, job, tableJobs::sinkColumns, new HashSet<>()))
              .filter(
                  side ->
                      table.loads().stream().allMatch(load -> readsNoMore(load.mapping(), side)))
              .filter(
                  side ->
                      source
                          .splitter()
                          .recognises(
                              bounds.getOrDefault(table.number(), List.of()),
                              side.job().selection(),
                              side.base(),
                              side.withheld(rows)))
              .findFirst()
              .orElseThrow(
                  () ->
                      StoreException.permanent(
                          "The plan that the sink's rowferry_ledger holds for "
                              + table.sink()
                              + " does not fit the job: the source or the ledger has changed since the run was planned."
                              + " Run the job again, without resume (--resume).")));
    }
  }

  private static boolean readsNoMore(RowMapping mapping, ResolvedSource side) {
    Selection stored = mapping.selection();
    Selection wanted = side.job().selection();
    return stored.table().equals(wanted.table())
        && Objects.equals(stored.query(), wanted.query())
        && Objects.equals(stored.projection(), wanted.projection())
        && Objects.equals(stored.filter(), wanted.filter())
        && (stored.since() == null || isWatermark(stored.since().column(), side))
        && mapping.transforms().size() == stored.columns().size()
        && IntStream.range(0, stored.columns().size())
            .allMatch(
                i -> isCopied(stored, stored.columns().get(i), mapping.transforms().get(i), side));
  }

  private static boolean isWatermark(Column column, ResolvedSource side) {
    return column.name().equalsIgnoreCase(side.job().incremental().watermarkColumn())
        && (PLAIN_TYPE.matcher(column.nativeType()).matches()
            || side.base()
                .column(column.name())
                .filter(own -> own.nativeType().equals(column.nativeType()))
                .isPresent());
  }

  /**
   * Where columns come from a sample, a new sample may lack one. That matters only beside masks.
   */
  private static boolean isCopied(
      Selection stored, Column column, List<Transform> changes, ResolvedSource side) {
    if (side.job().transforms().isEmpty()) {
      return changes.isEmpty();
    }
    return column.equals(Column.REST)
        ? Column.names(side.shape().columns()).stream()
            .allMatch(
                name ->
                    stored.seen().contains(name)
                        || side.columns().stream()
                            .anyMatch(
                                plan ->
                                    plan.source().name().equals(name) && plan.changes().isEmpty()))
        : side.columns().stream()
            .anyMatch(
                plan ->
                    plan.source().name().equals(column.name()) && plan.changes().equals(changes));
  }
}
