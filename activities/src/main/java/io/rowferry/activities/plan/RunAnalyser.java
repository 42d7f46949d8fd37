package io.rowferry.activities.plan;

import io.rowferry.activities.match.JobProblems;
import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.activities.match.TableFinder;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.match.TableJobs;
import io.rowferry.activities.match.TypeStructures;
import io.rowferry.activities.publish.SequenceMover;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.value.RowConverter;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.WireWriter;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.WireReader;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.run.Warnings;
import io.rowferry.workflows.run.WorkTotals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one run. It reads the source and the sink, and writes to neither. */
public final class RunAnalyser {

  private static final long MAX_CHUNKS = 200_000;

  /** A smaller load gains too little from building the primary key afterwards. */
  private static final long MIN_ROWS_WITHOUT_KEY = 200_000;

  private final Run run;
  private final Job job;
  private final StorePools stores;
  private final SourceSession source;
  private final SinkSession sink;
  private final boolean sameEngine;
  private final TableJobs tableJobs;
  private final WatermarkPlanner watermarks;
  private final ReplacementPlanner replacements;
  private final ColumnWidener widener;
  private final List<String> warnings = new ArrayList<>();

  /** A table that has been resolved and measured, but not yet split into chunks. */
  private record Sized(ResolvedSink side, WatermarkPlanner.Window window, Splitter.Size size) {}

  public RunAnalyser(Run run, StorePools stores, SourceSession source, SinkSession sink) {
    this.run = run;
    this.job = run.job();
    this.stores = stores;
    this.source = source;
    this.sink = sink;
    this.sameEngine = stores.isSameEngine(job);
    String external = job.source().snapshot();
    if (external != null) {
      // Join first, so that watermarks are read from the same snapshot as the rows.
      SnapshotReads.joinExternal(source, external);
    }
    this.tableJobs = new TableJobs(job, source, sink.catalog(), sameEngine);
    this.watermarks = new WatermarkPlanner(job, source, sink, stores, warnings);
    this.widener = new ColumnWidener(job, source, sink);
    this.replacements = new ReplacementPlanner(job, sink, warnings);
  }

  public TableJobs tableJobs() {
    return tableJobs;
  }

  public Analysis analyse(List<TableJob> jobs) {
    for (String pattern : tableJobs.idleExclusions()) {
      String cause = "The exclusion " + pattern + " matches no table.";
      // A misspelt name would let the table through that it was meant to keep out.
      if (!TableFinder.hasWildcard(pattern)) {
        throw StoreException.permanent(
            cause
                + " Correct or remove it. For a table that is sometimes absent, use a pattern with * or ?.");
      }
      warnings.add(Severity.DATA.warning(cause));
    }
    SinkRequirements needs = new SinkRequirements(job, sink);
    needs.check();
    new EmptySourceGuard(source, sink).refuseCopies(jobs);
    if (!sink.knowsExactTypes() && !job.verify()) {
      warnings.add(
          Severity.DATA.warning(
              "Rowferry knows the sink only through its JDBC driver, and cannot see a value that the database changes without an error. --verify compares every value."));
    }
    List<Sized> tables =
        size(
            ResolvedSource.describe(
                source, jobs.stream().map(needs::fit).toList(), this::sinkColumns));
    SnapshotPlanner snapshots =
        new SnapshotPlanner(
            job, source, tables.stream().map(table -> table.side().source()).toList());
    // Without rollback, rows must not be written while another chunk starts the table over.
    boolean undoable =
        tables.stream()
            .noneMatch(table -> table.side().table().storage() == Table.Storage.NO_TRANSACTIONS);
    ChunkSizes sizes =
        new ChunkSizes(
            tables.stream().map(Sized::size).toList(),
            job.jobs(),
            undoable
                ? Math.min(
                    Math.min(sink.maxLoaders(), snapshots.maxReaders()),
                    ConnectionLimit.maxChunks(job))
                : 1);
    ForeignKeyGraph graph =
        new ForeignKeyGraph(sink, tables.stream().map(table -> table.side().job()).toList());
    LoadPlanner loads =
        new LoadPlanner(
            job,
            run.id(),
            sink,
            sameEngine && source.has(WireReader.class) && sink.has(WireWriter.class),
            tableJobs.stagingTable());
    TaskPlanner tasks = new TaskPlanner(tables.size(), sizes.window());
    List<TablePlan> plans = new ArrayList<>();
    List<PlanReport.TableReport> reports = new ArrayList<>();
    for (Sized table : tables) {
      ResolvedSink side = table.side();
      StepFailures.doAt(
          "Table " + side.job().sink(),
          () -> {
            int number = plans.size();
            RowMapping mapping = side.mapping().withSince(table.window().since());
            ChunkPlan rows = split(side, mapping.selection(), table.size(), sizes, snapshots);
            ChunkPlan keys =
                side.job().incremental().deleteMissing() ? splitKeys(side, sizes, snapshots) : null;
            TablePlan plan =
                new TablePlan(
                    number,
                    side.job().sourceLabel(),
                    side.job().sink(),
                    side.job().mode(),
                    loads.rows(
                        number,
                        side,
                        replacements.hasShadowTable(side.job().sink()),
                        mapping,
                        rows),
                    keys == null ? null : loads.keys(number, side, keys),
                    keys != null
                            || (side.job().mode() == Mode.COMPLETE_ATOMIC
                                && side.job().sinkWhere() != null)
                        ? sinkFilter(side)
                        : null,
                    structure(side, table.size(), graph),
                    watermarks.next(table.window()),
                    tasks.nextChunk());
            tasks.add(
                number,
                plan.sink().toString(),
                ChunkSizes.work(table.size()),
                Stream.concat(
                        rows.chunks().stream(),
                        keys == null ? Stream.empty() : keys.chunks().stream())
                    .toList());
            plans.add(plan);
            reports.add(
                PlanReports.of(
                    plan, table.size().rows(), rows.method(), replacements.describe(plan)));
          });
    }
    Consistency consistency = snapshots.decide(tasks.nextChunk(), sink.catalog(), warnings);
    List<Task> all = tasks.finish();
    boolean onOneHost =
        hasLocalLedger(plans)
            || (!job.sharedPaths()
                && (stores.source(job.source()).onOneHost()
                    || stores.sink(job.sink()).onOneHost()));
    int window = Math.min(sizes.window(), all.size());
    RunOutline outline =
        new RunOutline(
            run.id(),
            plans.size(),
            all.size(),
            tasks.nextChunk(),
            tables.stream().mapToLong(table -> table.size().rows()).sum(),
            window,
            WorkTotals.NONE,
            onOneHost,
            Warnings.bounded(warnings));

    return new Analysis(
        new RunPlan(
            outline,
            graph.groups(
                plans, sink.find(ShadowTables.class).filter(ShadowTables::swapCommits).isPresent()),
            consistency,
            snapshots.scope()),
        plans,
        all,
        new PlanReport(
            reports,
            window,
            consistency != Consistency.NONE,
            Warnings.sorted(
                Stream.concat(warnings.stream(), snapshots.planWarning().stream()).toList())));
  }

  /** Looks the table up again, because cleaning up a dead run may have dropped it. */
  private List<Column> sinkColumns(TableJob table) {
    boolean fixed = sink.has(SinkTables.class) && !sink.ddlGenerator().takesSchemaFromRows();
    return fixed && sink.get(SinkTables.class).exists(table.sink())
        ? widener.widened(table, tableJobs.sinkColumns(table))
        : List.of();
  }

  /** Resolves and measures the tables, and returns the largest first. */
  private List<Sized> size(List<ResolvedSource> sources) {
    SinkAnalyser sinks =
        new SinkAnalyser(job, source, sink, sameEngine, sources, widener, warnings);
    String hashKey = stores.hashKey(job);
    List<ResolvedSink> sides =
        JobProblems.mapAll(
            sources,
            from ->
                StepFailures.at(
                    "Sink table " + from.job().sink(),
                    () -> {
                      ResolvedSink side = sinks.analyse(from);
                      RowConverter.check(side.mapping(), hashKey);
                      TypeStructures.check(side.mapping(), source.catalog(), sink.catalog());
                      if (side.ddl() == null && !job.sink().keepSequences()) {
                        SequenceMover.refuseImmovable(sink, side.job().sink(), side.mapping());
                      }
                      return side;
                    }));
    return replacements.protect(sides).stream()
        .map(
            side ->
                StepFailures.at(
                    "Source " + side.job().sourceLabel(),
                    () -> {
                      WatermarkPlanner.Window window = watermarks.of(side);
                      return new Sized(
                          side,
                          window,
                          source
                              .splitter()
                              .estimate(
                                  side.job().selection().withSince(window.since()),
                                  side.source().base()));
                    }))
        .sorted(Comparator.comparingLong(table -> -ChunkSizes.work(table.size())))
        .toList();
  }

  private ChunkPlan splitKeys(ResolvedSink side, ChunkSizes sizes, SnapshotPlanner snapshots) {
    Selection all = side.job().selection();
    return split(
        side,
        all,
        new Splitter.Size(source.splitter().estimate(all, side.source().base()).rows(), 0),
        sizes,
        snapshots);
  }

  private ChunkPlan split(
      ResolvedSink side,
      Selection selection,
      Splitter.Size size,
      ChunkSizes sizes,
      SnapshotPlanner snapshots) {
    if (snapshots.needsWholeTables()) {
      return ChunkPlan.whole("one statement is this source's only snapshot");
    }
    Long chosen = side.job().chunkRows();
    Splitter.Request request =
        new Splitter.Request(
            size.rows(),
            chosen == null ? sizes.rowsEach(size) : chosen,
            chosen != null,
            snapshots.takesSplitColumn() ? side.source().splitColumn() : null,
            side.source().withheld(side.mapping()));
    if (request.chunks() > MAX_CHUNKS) {
      throw StoreException.permanent(
          "It would have "
              + request.chunks()
              + " chunks, and the most is "
              + MAX_CHUNKS
              + "; raise --chunk-rows.");
    }
    return source.splitter().split(selection, side.source().base(), request);
  }

  private @Nullable String sinkFilter(ResolvedSink side) {
    String filter = side.source().sinkFilter();
    if (filter != null && side.ddl() == null && side.additions().isEmpty()) {
      StepFailures.doAt(
          "The filter is not valid in the sink; give one with sink.where (--sink-where)",
          () -> sink.get(Merging.class).checkFilter(side.job().sink(), filter));
    }
    return filter;
  }

  private TablePlan.Structure structure(
      ResolvedSink side, Splitter.Size size, ForeignKeyGraph graph) {
    TableName table = side.job().sink();
    DdlGenerator.TableDdl ddl = side.ddl();
    if (ddl != null) {
      return new TablePlan.Structure(
          ddl.statements(),
          Map.of(),
          ddl.deferred(),
          List.of(),
          List.of(),
          List.of(),
          side.newKeys(),
          widener.inferredBy(side),
          widener.declaredBy(side));
    }
    List<SchemaObject> indexes =
        sink.find(Constraints.class)
            .map(constraints -> indexesToRebuild(constraints, side, size))
            .orElse(List.of());
    List<SchemaObject> obstacles = graph.obstacles(table, warnings);
    return new TablePlan.Structure(
        List.of(),
        side.additions(),
        List.of(),
        indexes,
        obstacles,
        job.sink().allowOrphans() ? List.of() : graph.unenforced(table),
        List.of(),
        widener.inferredBy(side),
        widener.declaredBy(side));
  }

  private List<SchemaObject> indexesToRebuild(
      Constraints constraints, ResolvedSink side, Splitter.Size size) {
    List<SchemaObject> indexes = new ArrayList<>();
    // Only a key that is there during the load can reject a single row.
    if (side.job().mode() == Mode.COMPLETE
        && size.rows() >= MIN_ROWS_WITHOUT_KEY
        && job.maxRejects() == 0) {
      constraints.removablePrimaryKey(side.job().sink()).ifPresent(indexes::add);
    }
    if (job.sink().disableIndex()) {
      indexes.addAll(constraints.secondaryIndexes(side.table()));
    }
    return indexes;
  }

  private boolean hasLocalLedger(List<TablePlan> plans) {
    if (sink.records().commitWithRows()) {
      return false;
    }
    String cause = "The account may not create rowferry_ledger in the sink, so ";
    if (plans.stream()
        .anyMatch(
            plan ->
                plan.mode() == Mode.APPEND
                    || plan.rows().kind() == TablePlan.Target.KEPT_STAGING)) {
      throw StoreException.permanent(
          cause
              + "a crash could add rows twice. Create that table for it, or use a mode that replaces rows.");
    }
    warnings.add(
        Severity.NOTE.warning(
            cause
                + "the ledger is on this host: a crash may start a table over, and runs on other hosts are not kept out."));
    return true;
  }
}
