package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.replication.QueueType;
import io.rowferry.workflows.replication.ReplicationWorkflow;
import io.rowferry.workflows.replication.TemporalFailures;
import io.rowferry.workflows.replication.WebUiText;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The code of the {@link StreamWorkflow}. */
public final class StreamWorkflowImpl implements StreamWorkflow {
  /** How soon a standby takes over from a reader that has gone silent. */
  private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(10);

  private @Nullable Load wanted;
  private @Nullable Load started;
  private @Nullable LoadResult ended;

  @Override
  public void run(@Nullable JsonNode document) {
    try {
      StreamSpec stream = StreamSpec.parse(document);
      Promise<Void> reader = Async.procedure(steps(stream)::follow, stream);
      while (!reader.isCompleted()) {
        // Detached, so that a cancelled stream ends only after its activity has stopped.
        Workflow.newDetachedCancellationScope(
                () -> Workflow.await(() -> reader.isCompleted() || isNewLoadWanted()))
            .run();
        if (!reader.isCompleted()) {
          runLoad(requireNonNull(wanted), reader);
        }
      }
      reader.get();
    } catch (RuntimeException failure) {
      throw TemporalFailures.endOfWorkflow(failure);
    }
  }

  @Override
  public void load(Load load) {

    wanted = load;
  }

  @Override
  public LoadResult awaitLoad(String id) {
    Workflow.await(() -> hasEnded(id) || wanted == null || !wanted.id().equals(id));
    return hasEnded(id)
        ? requireNonNull(ended)
        : new LoadResult(id, List.of(), "Another load has replaced it.", true);
  }

  private boolean hasEnded(String id) {
    return ended != null && ended.id().equals(id);
  }

  private boolean isNewLoadWanted() {
    return wanted != null && (started == null || !started.id().equals(wanted.id()));
  }

  private void runLoad(Load load, Promise<Void> reader) {
    started = load;
    ReplicationWorkflow child =
        Workflow.newChildWorkflowStub(
            ReplicationWorkflow.class,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(load.id())
                .setTaskQueue(QueueType.JOBS.shared())
                .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
                .setCancellationType(ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED)
                .build());
    CompletablePromise<ReplicationResult> result = Workflow.newPromise();
    CancellationScope scope =
        Workflow.newCancellationScope(
            () -> result.completeFrom(Async.function(child::run, load.job())));
    scope.run();
    Workflow.newDetachedCancellationScope(
            () -> {
              Workflow.await(
                  () -> result.isCompleted() || reader.isCompleted() || isNewLoadWanted());
              if (!result.isCompleted()) {
                scope.cancel();
              }
              // The next load must wait until this one has released its tables.
              Workflow.await(() -> result.isCompleted() || reader.isCompleted());
            })
        .run();
    if (result.isCompleted()) {
      ended = outcome(load.id(), result);
    }
  }

  private static LoadResult outcome(String id, Promise<ReplicationResult> load) {
    RuntimeException failure = load.getFailure();
    if (failure != null) {
      StepFailure cause = TemporalFailures.explain(failure);
      return failure.getCause() instanceof ApplicationFailure
          ? new LoadResult(
              id, List.of(), cause.getMessage(), cause.kind() != StepFailure.Kind.PERMANENT)
          : new LoadResult(id, List.of(), "It was stopped.", false);
    }
    VerificationResult verified = load.get().verification();
    return new LoadResult(
        id,
        load.get().warnings(),
        verified == null || verified.equal()
            ? null
            : "The replica differs from the snapshot that it was loaded from.",
        false);
  }

  private static StreamSteps steps(StreamSpec stream) {
    return Workflow.newActivityStub(
        StreamSteps.class,
        ActivityOptions.newBuilder()
            .setSummary(WebUiText.summary("Follow " + stream.title()))
            .setStartToCloseTimeout(Duration.ofDays(3650))
            .setHeartbeatTimeout(HEARTBEAT_TIMEOUT)
            .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
            .setRetryOptions(
                RetryOptions.newBuilder()
                    .setInitialInterval(Duration.ofSeconds(1))
                    .setMaximumInterval(Duration.ofSeconds(3))
                    .build())
            .build());
  }
}
