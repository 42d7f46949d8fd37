package io.rowferry.activities.repair;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.lifecycle.LeaseScope;
import io.rowferry.activities.lifecycle.SelfCopyCheck;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.migration.RecordedTransforms;
import io.rowferry.activities.plan.Analysis;
import io.rowferry.activities.plan.EmptySourceGuard;
import io.rowferry.activities.plan.RepairPlans;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.publish.RepairPatch;
import io.rowferry.activities.publish.SequenceMover;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.verify.ComparisonRunner;
import io.rowferry.activities.verify.MatchedTables;
import io.rowferry.activities.verify.TableMatcher;
import io.rowferry.activities.verify.TablePair;
import io.rowferry.activities.verify.VerificationReader;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.run.Warnings;
import io.rowferry.workflows.verify.Repair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Repairs tables. It compares them again while it holds their leases, since a run may have written
 * them after the last comparison. A retry therefore just finds less to do.
 */
public final class Repairer {
  private final Run verification;
  private final Job job;
  private final StorePools stores;
  private final Attempt attempt;
  private final LeaseScope leaseScope;
  private final String runId;
  private final List<String> warnings = new ArrayList<>();
  private long inserted;
  private long updated;
  private long deleted;

  public Repairer(Run verification, StorePools stores, Attempt attempt) {
    this.verification = verification;
    this.job = verification.job();
    this.stores = stores;
    this.attempt = attempt;
    this.leaseScope = new LeaseScope(job, "repair " + verification.id(), stores, attempt);
    this.runId = leaseScope.run().id();
  }

  /** Repairs the tables with these sink names, or all tables if the list is empty. */
  public Repair repair(List<String> names) {
    Predicate<String> wanted = name -> names.isEmpty() || names.contains(name);
    List<TableJob> tables =
        TableMatcher.open(job, stores, attempt, matcher -> matcher.tables(wanted));
    new RecordedTransforms(job, stores, attempt).requireAppliedBy(tables);
    leaseScope.clearEarlierRuns(tables.stream().map(TableJob::sink).toList());
    stores.withBothEnds(
        job,
        attempt,
        (source, sink) -> {
          new EmptySourceGuard(source, sink).refuse(tables);
          return true;
        });
    MatchedTables matched =
        TableMatcher.open(job, stores, attempt, matcher -> matcher.pair(tables));
    matched
        .unpaired()
        .forEach(
            table ->
                warnings.add(
                    Severity.DATA.warning(
                        table.sink()
                            + " is not repaired: a repair creates no table and adds no column. Run the copy.")));
    List<TablePair> pairs = matched.pairs().stream().filter(this::isRepairable).toList();
    if (!pairs.isEmpty()) {
      Analysis plan =
          stores.writing(
              job.sink(),
              attempt,
              sink ->
                  RepairPlans.of(
                      leaseScope.run(),
                      sink,
                      pairs.stream().map(TablePair::job).toList(),
                      pairs.stream().map(TablePair::mapping).toList()));
      warnings.addAll(plan.run().outline().warnings());
      leaseScope.during(
          plan,
          () -> {
            if (!stores.writing(job.sink(), attempt, sink -> sink.records().commitWithRows())) {
              warnings.add(
                  Severity.NOTE.warning(
                      "The account may not create rowferry_ledger in the sink, so the ledger is on this host, and runs on other hosts were not kept out."));
            }
            SelfCopyCheck.run(leaseScope.run(), stores, attempt);
            Map<Integer, RepairPatch> patches = stage(pairs, plan.tables(), matched.window());
            plan.run()
                .groups()
                .forEach(
                    group ->
                        publish(
                            group.stream()
                                .filter(patches::containsKey)
                                .map(patches::get)
                                .toList()));
            warnings.addAll(SequenceMover.move(job, plan.tables(), stores, attempt));
            return true;
          });
    }
    return new Repair(
        inserted,
        updated,
        deleted,
        ComparisonRunner.compare(verification, wanted, stores, attempt),
        Warnings.bounded(warnings));
  }

  private boolean isRepairable(TablePair pair) {
    Table.Storage storage = pair.sink().storage();
    boolean repairable = storage != Table.Storage.VIEW && storage != Table.Storage.NO_TRANSACTIONS;
    if (!repairable) {
      warnings.add(
          Severity.DATA.warning(
              pair.sink().name() + " is not repaired: it is a view, or has no transactions."));
    }
    return repairable;
  }

  /**
   * Stages the patches, by table number. It closes its snapshots, as their locks could block
   * publishing.
   */
  private Map<Integer, RepairPatch> stage(
      List<TablePair> pairs, List<TablePlan> plans, int threads) {
    return VerificationReader.holding(
        verification,
        stores,
        attempt,
        new MatchedTables(pairs, List.of(), threads),
        sideReader -> {
          Map<Integer, RepairPatch> patches = new HashMap<>();
          for (TablePlan plan : plans) {
            new RepairStager(
                    pairs.get(plan.number()),
                    plan,
                    work ->
                        commit(
                            List.of(plan),
                            sink ->
                                StepFailures.doAt("Table " + plan.sink(), () -> work.accept(sink))))
                .stage(sideReader, threads, warnings)
                .filter(patch -> !patch.isEmpty())
                .ifPresent(patch -> patches.put(plan.number(), patch));
          }
          return patches;
        });
  }

  private void publish(List<RepairPatch> group) {
    commit(
        group.stream().map(RepairPatch::table).toList(),
        sink -> deleted += RepairPatch.applyAll(sink, group));
    for (RepairPatch patch : group) {
      inserted += patch.inserts();
      updated += patch.updates();
    }
  }

  /** Runs the work in one transaction, which commits only while this repair holds the leases. */
  private void commit(List<TablePlan> tables, Consumer<SinkSession> work) {
    stores.writing(
        job.sink(),
        attempt,
        sink -> {
          sink.locks().enter(runId, "repair");
          tables.forEach(new Leases(sink, runId)::fence);
          work.accept(sink);
          sink.commit();
          return true;
        });
  }
}
