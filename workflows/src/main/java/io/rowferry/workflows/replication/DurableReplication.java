package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.Replication;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Tally;
import io.temporal.workflow.Workflow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The code of the {@link ReplicationWorkflow}. */
public final class DurableReplication implements ReplicationWorkflow {
  private final ProgressBoard board = new ProgressBoard();

  @Override
  public ReplicationResult run(@Nullable JsonNode document) {
    try {
      Job job = JobPayloads.requireFitting(JobDocuments.parse(document));
      board.titled(job.title());
      ReplicationResult result =
          new Replication(new WorkflowRunner(job, board))
              .run(Workflow.randomUUID().toString(), job);
      result.warnings().forEach(board::warn);
      Optional.ofNullable(result.verification()).ifPresent(board::verified);
      board.copied(new Tally(result.chunks(), result.rows(), result.bytes(), result.rejected()));
      board.entered(Phase.DONE);
      return result;
    } catch (RuntimeException failure) {
      board.entered(Phase.DONE);
      throw Failures.endOfWorkflow(failure);
    }
  }

  @Override
  public Progress progress() {
    return board.progress();
  }

  @Override
  public void copied(Tally done) {
    board.copied(done);
  }
}
