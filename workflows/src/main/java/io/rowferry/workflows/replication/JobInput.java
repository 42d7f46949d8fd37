package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.StepFailure;
import io.temporal.activity.ActivityOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.TimeoutFailure;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns a workflow's input into a job that can run. */
final class JobInput {
  private JobInput() {}

  /**
   * Resolves saved connections. The API does so itself, but the {@code temporal} command cannot.
   */
  static Job resolveConnections(Job job) {
    if (!job.awaitsConnections()) {
      return job;
    }
    ActivityOptions options =
        ActivityOptions.newBuilder()
            .setTaskQueue(ConnectionSteps.QUEUE)
            .setSummary("Ask the API for the job's connections")
            .setStartToCloseTimeout(Duration.ofSeconds(20))
            .setScheduleToCloseTimeout(Duration.ofMinutes(5))
            .build();
    try {
      return Workflow.newActivityStub(ConnectionSteps.class, options).lookUpConnections(job);
    } catch (ActivityFailure failure) {
      if (failure.getCause() instanceof TimeoutFailure) {
        throw new StepFailure(
            StepFailure.Kind.TRANSIENT,
            "The job names a connection, and no API answered for five minutes. Start 'rowferry api', then retry the run.");
      }
      throw failure;
    }
  }

  static Job parse(@Nullable JsonNode document) {
    return JobPayloads.requireFitting(JobDocuments.parse(document));
  }
}
