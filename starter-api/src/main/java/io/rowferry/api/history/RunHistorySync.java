package io.rowferry.api.history;

import io.rowferry.api.store.BackgroundTask;
import io.rowferry.api.store.MetadataStore;
import io.rowferry.workflows.replication.ReplicationWorkflow;
import io.rowferry.workflows.run.StepFailure;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Copies runs from Temporal into the store, whoever started them. All API replicas do so, which is safe because the writes are idempotent.
 */
@Component
final class RunHistorySync {
  private static final long TICK_MILLIS = 2000;

  /** Temporal's lists lag behind its workflows, and its clock may differ from this host's. */
  private static final Duration OVERLAP = Duration.ofMinutes(1);

  private static final Duration BETWEEN_SWEEPS = Duration.ofHours(1);

  private final Executions executions;
  private final RunHistory history;
  private final RunRepository runs;
  private final MetadataStore store;
  private final Duration keep;
  private final BackgroundTask chore;
  private Instant sweptAt = Instant.EPOCH;
  private Instant listedAt = Instant.EPOCH;

  RunHistorySync(
      Executions executions,
      RunHistory history,
      RunRepository runs,
      MetadataStore store,
      @Value("${rowferry.history.keep}") Duration keep) {
    if (keep.toDays() < 1) {
      throw new StepFailure(
          StepFailure.Kind.PERMANENT, "rowferry.history.keep must be at least 1d.");
    }
    this.executions = executions;
    this.history = history;
    this.runs = runs;
    this.store = store;
    this.keep = keep;
    chore = new BackgroundTask("Recording runs", store);
  }

  @Scheduled(fixedDelay = TICK_MILLIS)
  void tick() {
    chore.run(this::record);
  }

  private void record() {
    Instant now = Instant.now();
    List<RunHistory.Entry> entries = new ArrayList<>();
    for (ReplicationStatus run : runs.unseenSince(now.minusMillis(TICK_MILLIS / 2))) {
      history
          .look(run.id(), run.execution())
          .ifPresentOrElse(entries::add, () -> runs.lose(run, now.minus(OVERLAP)));
    }
    keep(entries);
    executions.list(ReplicationWorkflow.TYPE, "ExecutionStatus = 'Running'", this::addUnknown);
    boolean sweeps = sweptAt.plus(BETWEEN_SWEEPS).isBefore(now);
    executions.list(
        ReplicationWorkflow.TYPE,
        "CloseTime > '" + (sweeps ? now.minus(keep) : listedAt.minus(OVERLAP)) + "'",
        this::addUnknown);
    listedAt = now;
    if (sweeps) {
      runs.forgetBefore(now.minus(keep));
      sweptAt = now;
    }
  }

  private void addUnknown(List<WorkflowExecutionInfo> listed) {
    keep(
        listed.stream()
            .filter(WorkflowSnapshot::hasBegun)
            .map(WorkflowExecutionInfo::getExecution)
            .filter(execution -> !runs.has(execution.getRunId()))
            .flatMap(
                execution -> history.look(execution.getWorkflowId(), execution.getRunId()).stream())
            .toList());
  }

  private void keep(List<RunHistory.Entry> entries) {
    if (!entries.isEmpty()) {
      store.change(() -> entries.forEach(history::keep));
    }
  }
}
