package io.rowferry.activities.match;

import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.activities.value.ValueCleaner;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.job.Transform;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the job reads for one table.
 *
 * @param base the table that the selection reads, or the query's shape; chunks are split by it
 * @param shape the columns that the selection yields
 */
public record ResolvedSource(TableJob job, Table base, Table shape, List<ColumnPlan> columns) {

  /**
   * Describes each table. Refuses a transform that matches no table, since it may be a mistyped
   * mask.
   *
   * @param sinkColumns called only for a source that has no types of its own
   */
  public static List<ResolvedSource> describe(
      SourceSession source, List<TableJob> tables, Function<TableJob, List<Column>> sinkColumns) {
    Set<Transform> used = new HashSet<>();
    Map<Selection, Table> shapes =
        StepFailures.at(
            "Source tables",
            () -> source.shapes(tables.stream().map(TableJob::selection).toList()));
    List<ResolvedSource> sides =
        JobProblems.mapAll(
            tables,
            table -> describe(source, table, shapes.get(table.selection()), sinkColumns, used));
    JobProblems problems = new JobProblems();
    tables.stream()
        .flatMap(table -> table.transforms().stream())
        .distinct()
        .filter(transform -> !used.contains(transform))
        .forEach(
            unused ->
                problems.add(
                    "The transform " + unused + " names a column that no table of the job has."));
    problems.throwIfAny();
    return sides;
  }

  /** Describes one table, and adds the transforms that apply to it to {@code used}. */
  public static ResolvedSource describe(
      SourceSession source,
      TableJob table,
      Function<TableJob, List<Column>> sinkColumns,
      Set<Transform> used) {
    return describe(source, table, null, sinkColumns, used);
  }

  private static ResolvedSource describe(
      SourceSession source,
      TableJob table,
      @Nullable Table knownShape,
      Function<TableJob, List<Column>> sinkColumns,
      Set<Transform> used) {
    return StepFailures.at(
        "Source " + table.sourceLabel(),
        () -> {
          Selection selection = table.selection();
          Optional<Table> borrowed =
              source.shapeLike(
                  selection, () -> ExpectedColumns.of(table, sinkColumns.apply(table)));
          Table shape =
              knownShape != null ? knownShape : borrowed.orElseGet(() -> source.shape(selection));
          Table base =
              selection.projection() == null || borrowed.isPresent()
                  ? shape
                  : source.catalog().describe(selection.table());
          return new ResolvedSource(table, base, shape, ColumnPlan.of(table, shape, used));
        });
  }

  /**
   * Returns the sink's names for these source columns, if all of them still distinguish rows there.
   */
  public Optional<List<String>> sinkNames(List<String> sourceNames) {
    List<String> names =
        sourceNames.stream()
            .flatMap(name -> columns.stream().filter(plan -> plan.source().name().equals(name)))
            .filter(
                plan ->
                    !plan.has(Transform.Operation.NULL) && !plan.has(Transform.Operation.CONSTANT))
            .map(ColumnPlan::name)
            .toList();
    return names.size() == sourceNames.size() ? Optional.of(names) : Optional.empty();
  }

  /** Whether every column arrives under its own name with its own values and its own definition. */
  public boolean isIntact() {
    return job.selection().projection() == null
        && columns.size() == shape.columns().size()
        && columns.stream().allMatch(ColumnPlan::isUntouched)
        && !job.rules().redefine(shape);
  }

  /**
   * The source columns that chunks must not be split by, because the bounds are stored in the sink.
   */
  public Set<String> withheld(RowMapping mapping) {
    Set<String> names = new HashSet<>(Column.names(shape.columns()));
    columns.forEach(plan -> names.remove(plan.source().name()));
    names.addAll(mapping.maskedSources());
    if (!names.isEmpty()) {
      // A generated column may be computed from one of them.
      shape.columns().stream()
          .filter(Column::generated)
          .forEach(column -> names.add(column.name()));
    }
    return names;
  }

  /** The column that the user chose for splitting. */
  public @Nullable Column splitColumn() {
    String name = job.splitColumn();
    return name == null
        ? null
        : base.column(name)
            .orElseThrow(() -> StoreException.permanent("There is no split column " + name + "."));
  }

  /**
   * The job's filter for the sink. Rows outside it must be neither compared nor deleted.
   *
   * @throws StoreException if the source's filter could mean something else in the sink
   */
  public @Nullable String sinkFilter() {
    String filter = job.selection().filter();
    boolean sharesTable = job.mode() == Mode.INCREMENTAL || job.mode() == Mode.APPEND;
    if (job.sinkWhere() != null) {
      return job.sinkWhere();
    }
    boolean unknown = job.selection().query() != null && sharesTable;
    boolean changed =
        filter != null
            && base.columns().stream()
                .filter(column -> SqlText.mentions(filter, column.name()))
                .anyMatch(
                    column ->
                        columns.stream()
                            .noneMatch(
                                plan ->
                                    plan.source().plain().equals(column.plain())
                                        && plan.changes().isEmpty()
                                        && ValueCleaner.of(
                                                job.rules().values(), column.type(), column.type())
                                            .isEmpty()
                                        && plan.name().equalsIgnoreCase(column.name())));
    if (unknown || (changed && sharesTable)) {
      throw StoreException.permanent(
          (unknown ? "A query" : "A filter on columns that the sink lacks or holds changed")
              + " does not say which of the sink's rows are the job's; say so with sink.where (--sink-where), which may be 1=1.");
    }
    // A mode that replaces the table leaves only the job's rows in it.
    return changed ? null : filter;
  }
}
