package io.rowferry.api.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import io.rowferry.api.history.ReplicationStatus.State;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.secret.Secrets;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Reads a run's status from Temporal while Temporal has the run, and later from the store. */
@Component
public final class RunHistory {
  /** A status to be stored, with the sealed job if the run has ended. */
  record Entry(ReplicationStatus status, Instant seen, @Nullable Job job) {}

  /** How long to wait for Temporal when the store has a recent status to fall back on. */
  private static final Duration TEMPORAL_TIMEOUT = Duration.ofMillis(200);

  private static final Duration RECENT = Duration.ofSeconds(10);

  private final TemporalWaits waits = new TemporalWaits(System::nanoTime);
  private final Executions executions;
  private final RunRepository runs;
  private final Secrets secrets;
  private final OutsideStops outsideStops;

  RunHistory(
      Executions executions, RunRepository runs, Secrets secrets, OutsideStops outsideStops) {
    this.outsideStops = outsideStops;
    this.executions = executions;
    this.runs = runs;
    this.secrets = secrets;
  }

  /** Like {@link #of}, for a status that is only shown. It spares Temporal while that is slow. */
  public ReplicationStatus toShow(String id, String execution) {
    Optional<ReplicationStatus> stored =
        waits.isBacklogged() ? runs.find(id, execution).filter(this::isRecent) : Optional.empty();
    return stored.orElseGet(() -> of(id, execution));
  }

  /** An empty {@code execution} means the latest. */
  public ReplicationStatus of(String id, String execution) {
    ReplicationStatus status = waits.during(() -> read(id, execution));
    return status.wasInterrupted() && status.kind() == RunKind.COPY
        ? matchesSavedJob(status).map(same -> status.withJobChanged(!same)).orElse(status)
        : status;
  }

  /** Whether an ended run's job is still saved unchanged. Empty if there is no such saved job. */
  public Optional<Boolean> matchesSavedJob(ReplicationStatus run) {
    return Optional.ofNullable(run.job())
        .flatMap(runs::savedJob)
        .flatMap(
            saved ->
                runs.jobOf(run.execution())
                    .map(ran -> definition(ran, run.kind()).equals(definition(saved, run.kind()))));
  }

  /** Leaves out the settings that a retry or a verification of the run sets. */
  private JsonNode definition(Job job, RunKind kind) {
    ObjectNode document =
        JobDocuments.toTree(secrets.seal(job)).remove(List.of("resume", "allowNewRun"));
    return kind == RunKind.VERIFICATION ? document.without("repair") : document;
  }

  private ReplicationStatus read(String id, String execution) {
    Optional<ReplicationStatus> stored = runs.find(id, execution);
    boolean recent = stored.filter(this::isRecent).isPresent();
    Context.CancellableContext limit =
        recent ? Deadlines.after(TEMPORAL_TIMEOUT) : Context.current().withCancellation();
    Context outer = limit.attach();
    try {
      return executions
          .describe(RunKind.WORKFLOW_TYPES, id, execution)
          .map(this::of)
          .or(() -> stored)
          .orElseThrow(
              () ->
                  new Problem(
                      HttpStatus.NOT_FOUND,
                      "No replication has this id. GET /api/replications lists them."));
    } catch (StatusRuntimeException outage) {
      return stored.filter(run -> recent || run.hasEnded()).orElseThrow(() -> outage);
    } finally {
      limit.detachAndCancel(outer, null);
    }
  }

  private boolean isRecent(ReplicationStatus stored) {
    return !stored.hasEnded() && runs.wasSeenSince(stored.execution(), Instant.now().minus(RECENT));
  }

  /** Lists a run that has just been started, without waiting for the {@link RunHistorySync}. */
  public void begin(WorkflowExecution started, RunKind kind, Origin origin, String title) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    if (!runs.has(started.getRunId())) {
      runs.record(
          new ReplicationStatus(
              started.getWorkflowId(),
              started.getRunId(),
              origin.job(),
              origin.user(),
              State.RUNNING,
              Phase.ANALYSING,
              title,
              now,
              null,
              0,
              0,
              0,
              0,
              new ReplicationStatus.Chunks(0, 0, 0),
              0,
              null,
              null,
              null,
              "",
              null,
              null,
              null,
              kind,
              null,
              null,
              null,
              null,
              null,
              null),
          now,
          null);
    }
  }

  Optional<Entry> fetch(String id, String execution) {
    return executions.describe(RunKind.WORKFLOW_TYPES, id, execution).map(this::entryOf);
  }

  void save(Entry entry) {
    runs.record(entry.status(), entry.seen(), entry.job());
  }

  private ReplicationStatus of(DescribeWorkflowExecutionResponse found) {
    WorkflowExecution execution = found.getWorkflowExecutionInfo().getExecution();
    if (!found.getWorkflowExecutionInfo().hasCloseTime()
        || !WorkflowSnapshot.hasBegun(found.getWorkflowExecutionInfo())) {
      ReplicationStatus status = RunStatusBuilder.of(executions, found);
      return status.with(status.chunkMap(), runs.samplesOf(status.execution()), null);
    }
    // Store it now, so that no list shows a run as running after a caller has seen it end.
    if (!runs.hasEnded(execution.getRunId())) {
      save(entryOf(found));
    }
    return runs.find(execution.getWorkflowId(), execution.getRunId())
        .orElseGet(() -> RunStatusBuilder.of(executions, found));
  }

  private Entry entryOf(DescribeWorkflowExecutionResponse found) {
    ReplicationStatus status = RunStatusBuilder.of(executions, found);
    WorkflowExecutionInfo info = found.getWorkflowExecutionInfo();
    // Before the end is stored, because nothing looks at the run again after that.
    if (status.wasInterrupted()) {
      outsideStops.report(info, status);
    }
    // A stream's completed load is not a job that anyone should run again.
    boolean keepsJob =
        status.hasEnded()
            && (status.kind() == RunKind.COPY || status.kind() == RunKind.VERIFICATION)
            && (status.wasInterrupted() || !info.hasParentExecution());
    return new Entry(status, Instant.now(), keepsJob ? sealedJobOf(info) : null);
  }

  /** The {@code temporal} command may have sent a literal password, or no job at all. */
  private @Nullable Job sealedJobOf(WorkflowExecutionInfo info) {
    ConnectionFields supplied =
        executions
            .memo(info, ConnectionFields.MEMO, ConnectionFields.class)
            .orElse(ConnectionFields.NONE);
    try {
      return executions
          .input(info.getExecution())
          .map(JobDocuments::parse)
          .map(supplied::removeFrom)
          .map(secrets::seal)
          .orElse(null);
    } catch (InvalidJobException e) {
      return null;
    }
  }
}
