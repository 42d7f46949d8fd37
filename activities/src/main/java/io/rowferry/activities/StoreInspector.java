package io.rowferry.activities;

import io.rowferry.activities.match.TableFinder;
import io.rowferry.activities.plan.RunAnalyser;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.workflows.inspect.Inspections;
import io.rowferry.workflows.inspect.PlanPreview;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.inspect.Reach;
import io.rowferry.workflows.inspect.TableList;
import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.StepFailure;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers questions about stores, and writes nothing. */
record StoreInspector(StorePools stores, Attempt attempt) implements Inspections {
  @Override
  public Reach testConnection(Connection connection) {
    String asSource = failureOf(() -> readAfresh(connection, source -> source.catalog().entries()));
    String asSink =
        failureOf(() -> stores.writing(connection, attempt, sink -> sink.records().exist()));
    return new Reach(asSource == null || asSink == null, asSource, asSink);
  }

  @Override
  public TableList listTables(Connection connection, String containing) {
    TableFinder finder =
        StepFailures.translating(
            attempt, () -> readAfresh(connection, source -> new TableFinder(source.catalog())));
    String wanted = containing.toLowerCase(Locale.ROOT);
    List<TableList.Entry> tables =
        finder.usersEntries().stream()
            .map(entry -> new TableList.Entry(finder.written(entry.name()), entry.view()))
            .filter(entry -> entry.name().toLowerCase(Locale.ROOT).contains(wanted))
            .sorted(Comparator.comparing(TableList.Entry::name))
            .toList();
    return new TableList(tables.stream().limit(TableList.MAX_LISTED).toList(), tables.size());
  }

  @Override
  public PlanPreview plan(Job job) {
    return PlanPreview.of(report(job));
  }

  PlanReport report(Job job) {
    stores.renew(job.source(), job.sink());
    return StepFailures.translating(
        attempt,
        () ->
            stores.withBothEnds(
                job,
                attempt,
                (source, sink) -> {
                  RunAnalyser analyser =
                      new RunAnalyser(new Run("plan", job), stores, source, sink);
                  return analyser.analyse(analyser.tableJobs().resolve()).report();
                }));
  }

  private <T> T readAfresh(Connection connection, Function<SourceSession, T> work) {
    stores.renew(connection);
    return stores.reading(connection, attempt, work);
  }

  private @Nullable String failureOf(Supplier<Object> opening) {
    try {
      StepFailures.translating(attempt, opening);
      return null;
    } catch (StepFailure failure) {
      return failure.getMessage();
    }
  }
}
