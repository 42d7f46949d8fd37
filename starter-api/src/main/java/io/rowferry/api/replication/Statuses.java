package io.rowferry.api.replication;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.protobuf.Timestamp;
import io.rowferry.api.replication.ReplicationStatus.State;
import io.rowferry.workflows.replication.Heartbeat;
import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Tally;
import io.temporal.api.enums.v1.PendingActivityState;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.ListWorkflowExecutionsResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Puts a run's status together from its memo, its heartbeats and its last event. */
@Component
final class Statuses {
  /** Some runs, and the value of {@code page} that gives the next ones. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Page(List<ReplicationStatus> replications, @Nullable String next) {}

  private final Executions executions;

  Statuses(Executions executions) {
    this.executions = executions;
  }

  ReplicationStatus of(String id) {
    DescribeWorkflowExecutionResponse parent = executions.replication(id);
    WorkflowExecutionInfo info = parent.getWorkflowExecutionInfo();
    Progress progress = progressOf(info);
    if (stateOf(info) != State.RUNNING) {
      return status(
          info, progress, progress.done(), List.of(), executions.closeEvent(info.getExecution()));
    }
    List<PendingActivityInfo> pending = new ArrayList<>(parent.getPendingActivitiesList());
    Optional<DescribeWorkflowExecutionResponse> child =
        Optional.ofNullable(progress.child()).flatMap(executions::describe);
    child.ifPresent(found -> pending.addAll(found.getPendingActivitiesList()));
    Tally done =
        child
            .flatMap(
                found -> memo(found.getWorkflowExecutionInfo(), Progress.CHILD_MEMO, Tally.class))
            .orElse(progress.done());
    return status(info, progress, done, pending, HistoryEvent.getDefaultInstance());
  }

  /** One call to Temporal, so these statuses have no heartbeats, causes or results. */
  Page list(int limit, String page) {
    ListWorkflowExecutionsResponse found = executions.replications(limit, page);
    List<ReplicationStatus> statuses = new ArrayList<>();
    for (WorkflowExecutionInfo info : found.getExecutionsList()) {
      Progress progress = progressOf(info);
      statuses.add(
          status(info, progress, progress.done(), List.of(), HistoryEvent.getDefaultInstance()));
    }
    byte[] next = found.getNextPageToken().toByteArray();
    return new Page(
        statuses,
        next.length == 0 ? null : Base64.getUrlEncoder().withoutPadding().encodeToString(next));
  }

  static State stateOf(WorkflowExecutionInfo info) {
    return switch (info.getStatus()) {
      case WORKFLOW_EXECUTION_STATUS_COMPLETED -> State.COMPLETED;
      case WORKFLOW_EXECUTION_STATUS_CANCELED -> State.CANCELED;
      default -> info.hasCloseTime() ? State.FAILED : State.RUNNING;
    };
  }

  private ReplicationStatus status(
      WorkflowExecutionInfo info,
      Progress progress,
      Tally done,
      List<PendingActivityInfo> pending,
      HistoryEvent close) {
    List<Heartbeat> inFlight =
        pending.stream().filter(Statuses::isRunningChunk).map(this::heartbeatOf).toList();
    long rows = done.rows() + inFlight.stream().mapToLong(Heartbeat::rows).sum();
    Instant start =
        instant(info.hasExecutionTime() ? info.getExecutionTime() : info.getStartTime());
    Instant end = info.hasCloseTime() ? instant(info.getCloseTime()) : null;
    long millis = Duration.between(start, requireNonNullElse(end, Instant.now())).toMillis();
    State state = stateOf(info);
    return new ReplicationStatus(
        info.getExecution().getWorkflowId(),
        state,
        state == State.RUNNING ? progress.phase() : null,
        progress.title(),
        start,
        end,
        rows,
        progress.estimatedRows(),
        done.bytes() + inFlight.stream().mapToLong(Heartbeat::bytes).sum(),
        done.rejected(),
        new ReplicationStatus.Chunks(done.chunks(), inFlight.size(), progress.chunks()),
        millis <= 0 ? 0 : Math.max(0, rows - progress.resumed().rows()) * 1000 / millis,
        causeIn(close),
        pending.stream()
            .filter(PendingActivityInfo::hasLastFailure)
            .map(step -> step.getLastFailure().getMessage())
            .findFirst()
            .orElse(null),
        resultIn(close));
  }

  Progress progressOf(WorkflowExecutionInfo info) {
    return memo(info, Progress.MEMO, Progress.class).orElse(Progress.atStart(""));
  }

  private <T> Optional<T> memo(WorkflowExecutionInfo info, String field, Class<T> type) {
    return Optional.ofNullable(info.getMemo().getFieldsMap().get(field))
        .map(payload -> executions.decode(payload, type));
  }

  private static boolean isRunningChunk(PendingActivityInfo step) {
    return step.getActivityType().getName().equals("CopyChunk")
        && step.getState() != PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED;
  }

  Heartbeat heartbeatOf(PendingActivityInfo chunk) {
    return chunk.getHeartbeatDetails().getPayloadsCount() == 0
        ? Heartbeat.NONE
        : executions.decode(chunk.getHeartbeatDetails().getPayloads(0), Heartbeat.class);
  }

  private @Nullable ReplicationResult resultIn(HistoryEvent close) {
    return close.hasWorkflowExecutionCompletedEventAttributes()
        ? executions.decode(
            close.getWorkflowExecutionCompletedEventAttributes().getResult().getPayloads(0),
            ReplicationResult.class)
        : null;
  }

  static @Nullable String causeIn(HistoryEvent close) {
    return switch (close.getEventType()) {
      case EVENT_TYPE_WORKFLOW_EXECUTION_FAILED ->
          close.getWorkflowExecutionFailedEventAttributes().getFailure().getMessage();
      case EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED ->
          "The workflow was terminated: "
              + close.getWorkflowExecutionTerminatedEventAttributes().getReason();
      case EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT ->
          "The workflow ran past the time-out that it was started with.";
      default -> null;
    };
  }

  static Instant instant(Timestamp time) {
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
  }
}
