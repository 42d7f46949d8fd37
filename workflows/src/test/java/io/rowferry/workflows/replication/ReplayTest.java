package io.rowferry.workflows.replication;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.testing.WorkflowReplayer;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure here means that runs in flight would not survive an upgrade of the workers. */
class ReplayTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "completed-parent",
        "completed-child",
        "refused-parent",
        "refused-child",
        "cancelled-parent",
        "verified-parent",
        "verification-repaired",
        "verification-cancelled"
      })
  void aRecordedHistoryReplays(String name) {
    try (TestWorkflowEnvironment environment = TestWorkflowEnvironment.newInstance()) {
      Worker worker =
          environment.newWorker(
              Queue.JOBS.shared(),
              WorkerOptions.newBuilder().setDefaultDeadlockDetectionTimeout(30_000).build());
      worker.registerWorkflowImplementationTypes(
          DurableReplication.class, DurableChunks.class, DurableVerification.class);

      assertThatCode(
              () ->
                  WorkflowReplayer.replayWorkflowExecutionFromResource(
                      "histories/" + name + ".json", worker))
          .doesNotThrowAnyException();
    }
  }
}
