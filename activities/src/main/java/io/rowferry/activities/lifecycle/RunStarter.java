package io.rowferry.activities.lifecycle;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.ledger.RunRegistry;
import io.rowferry.activities.ledger.SinkTableIdentities;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.match.TableJobs;
import io.rowferry.activities.plan.Analysis;
import io.rowferry.activities.plan.EmptySourceGuard;
import io.rowferry.activities.plan.RunAnalyser;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.SnapshotPlanner;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.WorkTotals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Starts a run. It either resumes the job's unfinished run, or makes a new plan and takes the
 * leases.
 */
public final class RunStarter {
  private final Run run;
  private final Job job;
  private final StorePools stores;
  private final Attempt attempt;

  public RunStarter(Run run, StorePools stores, Attempt attempt) {
    this.run = run;
    this.job = run.job();
    this.stores = stores;
    this.attempt = attempt;
  }

  public RunOutline admit() {
    // Use a separate session, because a session that has run a query cannot join a snapshot.
    String jobName = stores.reading(job.source(), attempt, this::jobName);
    return tryToAdmit(jobName).or(() -> tryToAdmit(jobName)).orElseThrow();
  }

  /**
   * Returns empty if the ledger has just moved to this host. The run must then be planned again.
   */
  private Optional<RunOutline> tryToAdmit(String jobName) {
    return stores.withBothEnds(
        job,
        attempt,
        (source, sink) -> admit(source, sink, LedgerText.digest(jobName + sink.formatSettings())));
  }

  private Optional<RunOutline> admit(SourceSession source, SinkSession sink, String jobName) {
    boolean hasLedger = sink.records().exist();
    Map<String, String> runs = hasLedger ? runs(sink) : Map.of();
    if (runs.containsKey(run.id())) {
      StoredPlanCheck stored = check(source, sink, run.id());
      RunOutline outline = new Ledger(sink, run.id()).plan().outline();
      source.close();
      sink.locks().enter(run.id(), "admit");
      stored.sign();
      sink.commit();
      return Optional.of(outline);
    }
    Optional<String> unfinished =
        runs.keySet().stream()
            .filter(id -> job.resume() && jobName.equals(runs.get(id)))
            .findFirst();
    if (unfinished.isPresent() && new SinkTableIdentities(sink, unfinished.get()).allowResume()) {
      return Optional.of(resume(source, sink, unfinished.get()));
    }
    RunAnalyser analyser = new RunAnalyser(run, stores, source, sink);
    List<TableJob> tables = analyser.tableJobs().resolve();
    if (job.resume() && unfinished.isEmpty() && !job.allowNewRun() && run.migration() == null) {
      refuseSecondAppend(sink, tables);
    }
    if (hasLedger) {
      List<TableName> written =
          Stream.concat(
                  tables.stream().map(TableJob::sink), analyser.tableJobs().stagingTable().stream())
              .toList();
      supersede(sink, new Leases(sink, run.id()).otherOwners(written), attempt);
    }
    Analysis analysis = analyser.analyse(tables);
    // Source and sink may be one file, so release the analysis's locks before writing.
    source.close();
    sink.rollback();
    if (!stores.createLedger(job.sink(), attempt)) {
      return Optional.empty();
    }
    // Use a new session, because the sink may only just have been created.
    return Optional.of(stores.writing(job.sink(), attempt, made -> take(made, analysis, jobName)));
  }

  /**
   * Lists the runs. This first read may be denied, since another account may have created the
   * ledger.
   */
  static Map<String, String> runs(SinkSession sink) {
    try {
      return new RunRegistry(sink).runs();
    } catch (StoreException e) {
      throw e.kind() == StoreException.Kind.DENIED
          ? e.at(
              "Grant the account SELECT, INSERT, UPDATE and DELETE on the sink's rowferry_ledger")
          : e;
    }
  }

  /** A run that was killed just after it had finished leaves its rows, and nothing to resume. */
  private static void refuseSecondAppend(SinkSession sink, List<TableJob> tables) {
    for (TableJob table : tables) {
      if (table.mode() == Mode.APPEND && EmptySourceGuard.hasRows(sink, table.sink())) {
        throw StoreException.permanent(
            "This job has no unfinished run to resume. Its last run may have finished, and a new one would then add the same rows to "
                + table.sink()
                + " again. If the table lacks them, run the job without resume (--resume).");
      }
    }
  }

  private RunOutline take(SinkSession sink, Analysis analysis, String jobName) {
    sink.locks().enter(run.id(), "admit");
    new Leases(sink, run.id()).take(analysis.tables());
    new RunRegistry(sink).add(run.id(), jobName);
    Ledger ledger = new Ledger(sink, run.id());
    ledger.store(analysis, run.planKey());
    if (analysis.run().sharesSnapshot()) {
      SnapshotRecord.awaited(false).store(ledger);
    }
    sink.commit();
    return analysis.run().outline();
  }

  private RunOutline resume(SourceSession source, SinkSession sink, String runId) {
    if (!new RunRegistry(sink).alive(List.of(runId), attempt).isEmpty()) {
      throw StoreException.permanent(
          "Run " + runId + " of this job is still running; there is nothing to resume.");
    }
    new RunCleanup(sink, runId).stop();
    StoredPlanCheck stored = check(source, sink, runId);
    refuseDrift(source, sink, runId);
    RunPlan plan = replan(source, sink, runId, stored);
    source.close();
    sink.locks().enter(runId, "admit");
    new RunRegistry(sink).revive(runId);
    Ledger ledger = new Ledger(sink, runId);
    stored.sign();
    ledger.replace(plan);
    List<TablePlan> tables = ledger.tables();
    tables.forEach(table -> new Leases(sink, runId).advance(table, true));

    TableProgress.of(ledger, tables).forEach(progress -> forgetIfEmptied(sink, runId, progress));
    WorkTotals done = TableProgress.total(TableProgress.of(ledger, tables));
    if (plan.sharesSnapshot() && job.source().snapshot() == null) {
      SnapshotRecord.awaited(done.chunks() > 0).store(ledger);
    } else {
      SnapshotRecord.remove(ledger);
    }
    sink.commit();
    RunOutline was = plan.outline();
    int window =
        Math.min(
            requireNonNullElse(job.jobs(), was.window()),
            Math.min(sink.maxLoaders(), ConnectionLimit.maxChunks(job)));
    return new RunOutline(
        runId,
        was.tables(),
        was.tasks(),
        was.chunks(),
        was.estimatedRows(),
        window,
        done,
        was.onOneHost(),
        was.warnings());
  }

  private StoredPlanCheck check(SourceSession source, SinkSession sink, String runId) {
    return new StoredPlanCheck(
        new Run(runId, job, run.planKey(), null),
        source,
        sink,
        () -> new TableJobs(job, source, sink.catalog(), stores.isSameEngine(job)));
  }

  /**
   * Decides on the snapshot again, since the resumed job may have other verify or consistency
   * settings.
   */
  private RunPlan replan(
      SourceSession source, SinkSession sink, String runId, StoredPlanCheck stored) {
    RunPlan plan = new Ledger(sink, runId).plan();
    if (stored.sides().isEmpty()) {
      return plan;
    }
    SnapshotPlanner snapshots = new SnapshotPlanner(job, source, stored.sides());
    return new RunPlan(
        plan.outline(),
        plan.groups(),
        snapshots.decide(plan.outline().chunks(), sink.catalog(), new ArrayList<>()),
        snapshots.scope());
  }

  private static void refuseDrift(SourceSession source, SinkSession sink, String runId) {
    String advice = "A resume keeps its plan: run the job anew, without resume (--resume).";
    Ledger ledger = new Ledger(sink, runId);
    for (TablePlan table : ledger.tables()) {
      if (!ledger.reached(Ledger.Stage.PUBLISHED, table)) {
        SchemaDriftCheck.checkSink(sink, table, advice);
        SchemaDriftCheck.checkSource(source, List.of(table), advice);
      }
    }
    sink.rollback();
  }

  /** Starts a table over if someone emptied or dropped its target while the run was stopped. */
  private static void forgetIfEmptied(SinkSession sink, String runId, TableProgress progress) {
    Ledger ledger = new Ledger(sink, runId);
    TablePlan table = progress.table();
    if (!ledger.reached(Ledger.Stage.PREPARED, table)
        || ledger.reached(Ledger.Stage.PUBLISHED, table)) {
      return;
    }
    if (sink.has(SinkTables.class) && progress.hasLostRows(sink.get(SinkTables.class))) {
      RunCleanup.forgetChunks(sink, runId, table);
      ledger.forget(Ledger.Stage.PREPARED, table);
    }
  }

  /** Cleans up dead runs, and fails on a live one. Analysis must not see a dead run's leftovers. */
  public static void supersede(SinkSession sink, Map<String, TableName> owners, Attempt attempt) {
    for (String alive : new RunRegistry(sink).alive(owners.keySet(), attempt)) {
      throw StoreException.permanent(
          "Run "
              + alive
              + " is writing "
              + owners.get(alive)
              + ". Wait for it to end, or cancel it.");
    }
    owners.keySet().forEach(owner -> new RunCleanup(sink, owner).discard());
  }

  /**
   * A digest that is equal for jobs that copy the same rows in the same way. It includes no
   * password.
   */
  private String jobName(SourceSession source) {
    ObjectNode document = JobDocuments.toTree(job);
    document.remove(
        List.of(
            "resume",
            "allowNewRun",
            "allowInconsistent",
            "verify",
            "repair",
            "jobs",
            "fetchSize",
            "bandwidthThrottling",
            "maxRejects",
            "hashKey",
            "webhook"));
    document
        .withObjectProperty("source")
        .put("connect", stores.origin(job, source))
        .remove(List.of("connection", "user", "password", "parameters", "maxConnections"));
    document
        .withObjectProperty("sink")
        .remove(
            List.of(
                "connect",
                "connection",
                "user",
                "password",
                "parameters",
                "maxConnections",
                "afterSql"));
    String mask =
        job.hashKey() == null
            ? ""
            : new String(CellTransform.keyedHash(stores.hashKey(job)).apply(new byte[0]), US_ASCII);
    return LedgerText.digest(document + mask + source.formatSettings());
  }
}
