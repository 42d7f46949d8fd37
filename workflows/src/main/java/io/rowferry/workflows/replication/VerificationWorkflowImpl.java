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
  private final ProgressReporter board = new ProgressReporter();

  @Override
  public VerificationResult run(@Nullable JsonNode document) {
    try {
      Job job = JobInput.connected(JobInput.parsed(document));
      board.titled(job.title());
      VerificationResult result =
          new ConnectionPermits()
              .seated(
                  job,
                  () -> board.entered(Phase.WAITING),
                  () ->
                      new Verification(new WorkflowVerifier(board, null))
                          .run(new Run(Workflow.randomUUID().toString(), job)));
      board.copied(new WorkTotals(board.progress().chunks(), result.found().sourceRows(), 0, 0));
      board.verified(result);
      board.entered(Phase.DONE);
      return result;
    } catch (RuntimeException failure) {
      board.entered(Phase.DONE);
      throw TemporalFailures.endOfWorkflow(failure);
    }
  }

  @Override
  public Progress progress() {
    return board.progress();
  }
}
