package io.rowferry.workflows.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.replication.QueueType;
import io.rowferry.workflows.replication.SingleStep;
import io.rowferry.workflows.replication.TemporalFailures;
import io.rowferry.workflows.replication.VerificationWorkflow;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The code of the {@link CutoverWorkflow}. */
public final class CutoverWorkflowImpl implements CutoverWorkflow {
  @Override
  public Report cutOver(StreamSpec stream, long waitSeconds) {
    SingleStep<StreamSteps> step =
        new SingleStep<>(StreamSteps.class, 1, Duration.ofSeconds(waitSeconds).plusMinutes(10));
    StreamSteps.CaughtUp before = step.run(steps -> steps.catchUp(stream, waitSeconds));
    VerificationResult verification = verify(before.job());
    // Equal tables prove nothing if the source was written meanwhile.
    StreamSteps.CaughtUp after = step.run(steps -> steps.catchUp(stream, waitSeconds));
    Optional<String> obstacle =
        obstacle(after.changes() - before.changes(), after.deadLetters(), verification)
            .or(() -> insertsWouldFail(after));
    return new Report(
        obstacle.isEmpty(),
        obstacle.orElse(
            "It is safe to switch: the replica has every change, equals the source, and its sequences will repeat no number."),
        after.position(),
        verification);
  }

  private static Optional<String> obstacle(
      long changes, long deadLetters, VerificationResult verification) {
    if (changes > 0) {
      return Optional.of(
          "The source is still being written: "
              + changes
              + " more changes came during the cutover. Stop its writers, and ask again.");
    }
    if (deadLetters > 0) {
      return Optional.of(
          "The replica has refused "
              + deadLetters
              + " changes. Fix the cause, replay the dead letters, and ask again.");
    }
    return verification.equal()
        ? Optional.empty()
        : Optional.of(
            "The replica differs from the source. Reload the tables that differ or, if the stream's warnings say that one is not captured, do as they say; then ask again.");
  }

  private static Optional<String> insertsWouldFail(StreamSteps.CaughtUp replica) {
    if (!replica.unmovedSequences().isEmpty()) {
      return Optional.of(
          "The replica's sequences may hand out used numbers. "
              + String.join(" ", replica.unmovedSequences())
              + " Fix that, and ask again.");
    }
    List<String> columns = replica.missingDefaults();
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The replica cannot take the application's inserts. The source generates a value for these columns, and the replica has no default for them: "
                + String.join(", ", columns)
                + ". Give each a default, an identity or AUTO_INCREMENT, and ask again.");
  }

  private static VerificationResult verify(JsonNode job) {
    try {
      return Workflow.newChildWorkflowStub(
              VerificationWorkflow.class,
              ChildWorkflowOptions.newBuilder()
                  .setWorkflowId("verification-" + Workflow.randomUUID())
                  .setTaskQueue(QueueType.JOBS.shared())
                  .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
                  .build())
          .run(job);
    } catch (ChildWorkflowFailure failure) {
      throw TemporalFailures.endOfWorkflow(failure);
    }
  }
}
