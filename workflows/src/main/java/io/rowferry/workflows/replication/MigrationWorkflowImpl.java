package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.gate.ConnectionPermits;
import io.rowferry.workflows.migration.Migration;
import io.rowferry.workflows.migration.MigrationRun;
import io.rowferry.workflows.migration.MigrationSpec;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.WorkTotals;
import io.temporal.workflow.Workflow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

public final class MigrationWorkflowImpl implements MigrationWorkflow {
  private final ProgressReporter reporter = new ProgressReporter();

  @Override
  public MigrationSummary run(@Nullable JsonNode document) {
    try {
      JsonNode rest = document == null ? null : document.deepCopy();
      boolean assessment =
          rest instanceof ObjectNode object && MigrationSpec.takeFlag(object, ASSESS);
      MigrationSpec given = MigrationSpec.parse(rest);
      MigrationSpec spec =
          given.withJob(JobInput.resolveConnections(JobPayloads.requireFitting(given.job())));
      reporter.setTitle(spec.title());
      ConnectionPermits permits = new ConnectionPermits();
      WorkflowMigrationRunner runner =
          new WorkflowMigrationRunner(spec.job(), assessment, reporter, permits);
      MigrationRun run = new MigrationRun(Workflow.randomUUID().toString(), spec);
      MigrationSummary summary =
          permits.withReservation(
              spec.job(),
              () -> reporter.entered(Phase.WAITING),
              () ->
                  assessment
                      ? runner.assess(run)
                      : runner.report(
                          new Migration(runner, Workflow.randomUUID().toString()).run(run)));
      Optional.ofNullable(summary.verification()).ifPresent(reporter::verified);
      reporter.setStage(summary.headline());
      reporter.entered(Phase.DONE);
      return summary;
    } catch (RuntimeException failure) {
      reporter.entered(Phase.DONE);
      throw TemporalFailures.endOfWorkflow(failure);
    }
  }

  @Override
  public Progress progress() {
    return reporter.progress();
  }

  @Override
  public void copied(WorkTotals done) {
    reporter.copied(done);
  }
}
