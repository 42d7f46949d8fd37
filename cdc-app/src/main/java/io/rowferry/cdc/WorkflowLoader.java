package io.rowferry.cdc;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.stream.TableLoader;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.StreamWorkflow;
import io.temporal.client.WorkflowException;
import java.time.Duration;
import java.util.List;

/** Has the stream's workflow run a load as its child, on the workers. */
record WorkflowLoader(StreamWorkflow workflow) implements TableLoader {
  private static final Duration GLANCE = Duration.ofMillis(250);

  @Override
  public List<String> load(StreamContext site, String id, JsonNode job) {
    boolean asked = false;
    while (true) {
      try {
        if (!asked) {
          workflow.load(new StreamWorkflow.Load(id, job));
          asked = true;
        }
        StreamWorkflow.Loaded outcome = workflow.loaded(id);
        if (outcome != null && outcome.failure() != null) {
          throw outcome.passing()
              ? StoreException.retryable(outcome.failure())
              : StoreException.permanent(outcome.failure());
        } else if (outcome != null) {
          return outcome.warnings();
        }
      } catch (WorkflowException unanswered) {
        // If Temporal stays away, the heartbeats end this attempt.
      }
      site.attempt().pause(GLANCE);
    }
  }
}
