package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.gate.ConnectionPermits;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.Verification;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.workflow.Workflow;
import org.jspecify.annotations.Nullable;

public final class VerificationWorkflowImpl implements VerificationWorkflow {
  private final ProgressReporter reporter = new ProgressReporter();

  @Override
  public VerificationResult run(@Nullable JsonNode document) {
    try {
      Job job = JobInput.resolveConnections(JobInput.parse(document));
      reporter.setTitle(job.title());
      VerificationResult result =
          new ConnectionPermits()
              .withReservation(
                  job,
                  () -> reporter.entered(Phase.WAITING),
                  () ->
                      new Verification(new WorkflowVerifier(reporter, null))
                          .run(new Run(Workflow.randomUUID().toString(), job)));
      reporter.copied(
          new WorkTotals(reporter.progress().chunks(), result.found().sourceRows(), 0, 0));
      reporter.verified(result);
      reporter.entered(Phase.DONE);
      return result;
    } catch (RuntimeException failure) {
      reporter.entered(Phase.DONE);
      throw TemporalFailures.endOfWorkflow(failure);
    }
  }

  @Override
  public Progress progress() {
    return reporter.progress();
  }
}
