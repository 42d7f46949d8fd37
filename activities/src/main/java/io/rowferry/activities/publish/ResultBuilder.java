package io.rowferry.activities.publish;

import io.rowferry.activities.ledger.ChunkAttempts;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.plan.Consistency;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.recheck.Recheck;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.ChangedValues;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.run.Warnings;
import io.rowferry.workflows.run.WorkTotals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds the result of a published run from its ledger records. */
final class ResultBuilder {
  private ResultBuilder() {}

  static ReplicationResult of(
      SinkSession sink,
      Ledger ledger,
      RunPlan plan,
      List<TablePlan> tables,
      List<String> lastWarnings) {
    List<TableProgress> progress = TableProgress.of(ledger, tables);
    List<String> warnings = new ArrayList<>();
    WorkTotals total = TableProgress.total(progress);
    boolean sentAgain = ledger.value(Recheck.SENT_AGAIN).isPresent();
    boolean oneInstant =
        plan.sharesSnapshot()
            ? TableProgress.instantOf(progress).isPresent() && !sentAgain
            : plan.consistency() == Consistency.INHERENT;
    if (sentAgain) {
      warnings.add(
          Severity.DATA.warning(
              "The source's snapshot was lost, so the chunks that had changed were sent again. This sink cannot take rows back: it has every row of the new snapshot, and may also have earlier versions."));
    } else if (plan.sharesSnapshot() && !oneInstant) {
      warnings.add(
          Severity.DATA.warning(
              "The source's snapshot did not last to the end of the copy, so the rows were read as of several instants."));
    }
    if (total.rejected() > 0) {
      warnings.add(
          Severity.DATA.warning(
              total.rejected()
                  + " row(s) that the sink cannot hold are in its table rowferry_rejects, under run "
                  + plan.outline().runId()
                  + "."));
    }
    List<ChangedValues> changed = ChangedValueTotals.of(progress);
    warnings.addAll(ChangedValueTotals.warnings(changed));
    warnings.addAll(plan.outline().warnings());
    List<ReplicationResult.TableResult> results = new ArrayList<>();
    List<Map<Integer, Ledger.Outcome>> stages =
        Stream.of(Ledger.Stage.PUBLISHED, Ledger.Stage.BUILT, Ledger.Stage.LINKED)
            .map(ledger::outcomes)
            .toList();
    for (TableProgress done : progress) {
      List<Ledger.Outcome> outcomes =
          stages.stream()
              .map(
                  stage ->
                      Optional.ofNullable(stage.get(done.table().number()))
                          .orElseThrow(Leases::lost))
              .toList();
      outcomes.forEach(outcome -> warnings.addAll(outcome.warnings()));
      if (!done.table().staged()
          && new ChunkAttempts(sink, plan.outline().runId()).anyRepeated(done.table())) {
        warnings.add(
            Severity.DATA.warning(
                "A chunk of "
                    + done.table().sink()
                    + " was written again. This sink has no transactions, so an earlier attempt that is frozen rather than dead could still put back an older version of some rows."));
      }
      results.add(
          new ReplicationResult.TableResult(
              done.table().source(),
              done.table().sink().toString(),
              done.totals().rows(),
              done.totals().rejected(),
              done.table().mode() == Mode.INCREMENTAL ? outcomes.get(0).deleted() : 0));
    }
    warnings.addAll(lastWarnings);
    return new ReplicationResult(
            plan.outline().runId(),
            total.rows(),
            total.bytes(),
            total.chunks(),
            total.rejected(),
            results.stream().mapToLong(ReplicationResult.TableResult::deleted).sum(),
            results.size(),
            results.stream().limit(ReplicationResult.MAX_LISTED).toList(),
            oneInstant,
            Warnings.bounded(warnings))
        .withChanged(changed)
        .withSink(new SinkContentsReporter(sink, ledger).of(progress));
  }
}
