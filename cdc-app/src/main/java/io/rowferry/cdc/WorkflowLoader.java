package io.rowferry.cdc;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.lifecycle.TableLoader;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.StreamWorkflow;
import io.temporal.client.UpdateOptions;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowStub;
import io.temporal.client.WorkflowUpdateStage;
import java.time.Duration;
import java.util.List;

/** Asks the stream's workflow to run a load as its child workflow, on the workers. */
record WorkflowLoader(StreamWorkflow workflow) implements TableLoader {
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  @Override
  public List<String> load(StreamContext context, String id, JsonNode job) {
    StreamWorkflow.LoadResult result = run(context, new StreamWorkflow.Load(id, job));
    String failure = result.failure();
    if (failure != null) {
      throw result.retryable()
          ? StoreException.retryable(failure)
          : StoreException.permanent(failure);
    }
    return result.warnings();
  }

  private StreamWorkflow.LoadResult run(StreamContext context, StreamWorkflow.Load load) {
    // The update has the load's id, so a repeated request joins the one that is already waiting.
    UpdateOptions<StreamWorkflow.LoadResult> update =
        UpdateOptions.newBuilder(StreamWorkflow.LoadResult.class)
            .setUpdateName(StreamWorkflow.AWAIT_LOAD)
            .setUpdateId(load.id())
            .setWaitForStage(WorkflowUpdateStage.COMPLETED)
            .build();
    while (true) {
      try {
        workflow.load(load);
        return WorkflowStub.fromTyped(workflow).startUpdate(update, load.id()).getResult();
      } catch (WorkflowException unreachable) {
        // If Temporal stays unreachable, the failing heartbeats cancel this attempt.
        context.attempt().pause(RETRY_PAUSE);
      }
    }
  }
}
