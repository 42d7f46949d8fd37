package io.rowferry.api.replication;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.replication.Heartbeat;
import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.replication.VerificationWorkflow;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Finds verifications, and puts the status of one together. */
@Component
final class Verifications {
  /**
   * A verification as the API shows it.
   *
   * @param rows the source's rows that have been read
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Status(
      String id,
      ReplicationStatus.State status,
      @Nullable Phase phase,
      String title,
      Instant startedAt,
      @Nullable Instant endedAt,
      long rows,
      long estimatedRows,
      @Nullable String cause,
      @Nullable String retrying,
      @Nullable VerificationResult result) {}

  private final Executions executions;
  private final Statuses statuses;

  Verifications(Executions executions, Statuses statuses) {
    this.executions = executions;
    this.statuses = statuses;
  }

  DescribeWorkflowExecutionResponse find(String id) {
    return executions
        .describe(id)
        .filter(
            found ->
                found
                    .getWorkflowExecutionInfo()
                    .getType()
                    .getName()
                    .equals(VerificationWorkflow.TYPE))
        .orElseThrow(() -> new Problem(HttpStatus.NOT_FOUND, "No verification has this id."));
  }

  Status status(String id) {
    DescribeWorkflowExecutionResponse found = find(id);
    WorkflowExecutionInfo info = found.getWorkflowExecutionInfo();
    ReplicationStatus.State state = Statuses.stateOf(info);
    boolean running = state == ReplicationStatus.State.RUNNING;
    List<PendingActivityInfo> pending = running ? found.getPendingActivitiesList() : List.of();
    HistoryEvent close =
        running ? HistoryEvent.getDefaultInstance() : executions.closeEvent(info.getExecution());
    Progress progress = statuses.progressOf(info);
    long inFlight =
        pending.stream()
            .filter(step -> step.getActivityType().getName().equals("Compare"))
            .map(statuses::heartbeatOf)
            .mapToLong(Heartbeat::rows)
            .sum();
    return new Status(
        id,
        state,
        running ? progress.phase() : null,
        progress.title(),
        Statuses.instant(info.getStartTime()),
        info.hasCloseTime() ? Statuses.instant(info.getCloseTime()) : null,
        progress.done().rows() + inFlight,
        progress.estimatedRows(),
        Statuses.causeIn(close),
        pending.stream()
            .filter(PendingActivityInfo::hasLastFailure)
            .map(step -> step.getLastFailure().getMessage())
            .findFirst()
            .orElse(null),
        close.hasWorkflowExecutionCompletedEventAttributes()
            ? executions.decode(
                close.getWorkflowExecutionCompletedEventAttributes().getResult().getPayloads(0),
                VerificationResult.class)
            : null);
  }
}
