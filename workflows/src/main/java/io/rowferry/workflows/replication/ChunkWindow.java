package io.rowferry.workflows.replication;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.gate.ConnectionPermits;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies one page of tasks, with a limited number running at once. */
final class ChunkWindow {
  /** A memo update costs a history event and a visibility write, so fast chunks share one. */
  private static final long MEMO_INTERVAL_MILLIS = 1000;

  /** In a run this small every task updates the memo, or it would show only when the next ends. */
  private static final int FEW_TASKS = 100;

  /** Called when a task finishes. */
  interface Listener {
    void copied(int task, WorkTotals done, FinishedTasks finished, boolean updateMemo);
  }

  private record RunningChunk(int task, long startedAt, Promise<WorkTotals> result) {
    boolean isDone() {
      return result.isCompleted();
    }
  }

  private final Run run;
  private final int window;
  private final int tasks;
  private final boolean memoPerTask;
  private final ActivitySteps steps;
  private final Listener listener;
  private final ConnectionPermits permits;
  private final PauseSwitch pause;
  private final List<RunningChunk> running = new ArrayList<>();
  private WorkTotals done;
  private long memoUpdatedAt;

  /** Set when the worker that holds the snapshot is gone. The next pass finds its replacement. */
  private boolean workerLost;

  ChunkWindow(
      Run run,
      RunOutline outline,
      WorkTotals done,
      ConnectionPermits permits,
      PauseSwitch pause,
      Listener listener) {
    this.pause = pause;
    this.permits = permits;
    this.run = run;
    this.window = outline.window();
    this.tasks = outline.tasks();
    this.memoPerTask = outline.tasks() <= FEW_TASKS;
    this.steps = new ActivitySteps(new StepOptions(outline));
    this.done = done;
    this.listener = listener;
  }

  WorkTotals done() {
    return done;
  }

  /** Returns where the next page starts, or null after the last. No task is left running. */
  @Nullable Integer copyPage(int from) {
    TaskPage page = steps.pendingTasks(run, from, JobPayloads.pageSize(run.job()));
    permits.withExtraChunks(run.job(), Math.min(window, page.tasks().size()), () -> copy(page));
    return workerLost ? null : page.next();
  }

  private void copy(TaskPage page) {
    CancellationScope scope = Workflow.newCancellationScope(() -> copyAll(page));
    try {
      scope.run();
    } catch (RuntimeException failure) {
      scope.cancel();
      // getFailure waits for the task, cancelled or not.
      running.forEach(chunk -> chunk.result().getFailure());
      throw failure;
    }
  }

  private void copyAll(TaskPage page) {
    Deque<TaskPage.Task> waiting = new ArrayDeque<>(page.tasks());
    while (!waiting.isEmpty() || !running.isEmpty()) {
      permits.confirmReductions(running.size());
      while (hasRoom() && !waiting.isEmpty()) {
        TaskPage.Task task = waiting.remove();
        running.add(
            new RunningChunk(
                task.number(),
                Workflow.currentTimeMillis(),
                steps.startChunk(run, task, page.worker())));
      }
      Workflow.await(
          () ->
              running.stream().anyMatch(RunningChunk::isDone)
                  || permits.canConfirmReduction(running.size())
                  || (hasRoom() && !waiting.isEmpty()));
      int next =
          waiting.isEmpty() ? requireNonNullElse(page.next(), tasks) : waiting.element().number();
      List<RunningChunk> ended = running.stream().filter(RunningChunk::isDone).toList();
      boolean shareMemo =
          !memoPerTask
              && ended.size() > 1
              && Workflow.getVersion(
                      "one-memo-for-simultaneous-chunks", Workflow.DEFAULT_VERSION, 1)
                  == 1;
      for (int i = 0; i < ended.size(); i++) {
        complete(ended.get(i), next, page, !shareMemo || i == ended.size() - 1);
      }
      if (workerLost) {
        waiting.clear();
      }
    }
    // A cancellation that went unnoticed here would be lost when the workflow continues as new.
    CancellationScope.throwCanceled();
  }

  private boolean hasRoom() {
    return !pause.isPaused() && running.size() < permits.allowedChunks(window);
  }

  private void complete(RunningChunk chunk, int next, TaskPage page, boolean mayUpdateMemo) {
    running.remove(chunk);
    if (page.worker() != null
        && chunk.result().getFailure() instanceof ActivityFailure failure
        && TemporalFailures.isUnclaimed(failure)) {
      workerLost = true;
      return;
    }
    done = done.plus(chunk.result().get());
    long now = Workflow.currentTimeMillis();
    boolean updateMemo =
        mayUpdateMemo
            && (memoPerTask
                || pause.isPaused()
                || now - Math.min(memoUpdatedAt, chunk.startedAt()) >= MEMO_INTERVAL_MILLIS);
    if (updateMemo) {
      memoUpdatedAt = now;
    }
    FinishedTasks finished =
        new FinishedTasks(tasks, next, running.stream().map(RunningChunk::task).toList());
    listener.copied(chunk.task(), done, finished, updateMemo);
  }
}
