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
 * Checks a plan from the ledger against the job, and signs it for this run. Anyone who can write to
 * the sink could have changed the plan, so it must not read anything that the job would not.
 */
final class StoredPlanCheck {
  /** A type name that is safe to put in a cast. */
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("[\\w ]*+(\\([\\d, ]++\\))?(?i: with(out)? time zone)?");

  private final Run run;
  private final SourceSession source;
  private final Ledger ledger;
  private final Map<Integer, Task> tasks;
  private final Map<Integer, TablePlan> unpublished = new HashMap<>();
  private final List<ResolvedSource> sides = new ArrayList<>();

  /** Reads the source and the sink, and fails if the plan does not match the job. */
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

  /** Signs exactly the records that were checked. Call it in the sink's transaction. */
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
        && mapping.rules().equals(side.job().rules().values())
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
   * If columns come from a sample, a new sample may lack one. That matters only if there are
   * transforms.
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
