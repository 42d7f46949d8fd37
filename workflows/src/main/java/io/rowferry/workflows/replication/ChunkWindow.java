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
    void copied(int task, WorkTotals done, FinishedTasks frontier, boolean worthRecording);
  }

  private record Flight(int task, long startedAt, Promise<WorkTotals> result) {
    boolean isOver() {
      return result.isCompleted();
    }
  }

  private final Run run;
  private final int width;
  private final int tasks;
  private final boolean recordsEach;
  private final ActivitySteps steps;
  private final Listener listener;
  private final ConnectionPermits permits;
  private final List<Flight> flights = new ArrayList<>();
  private WorkTotals done;
  private long recordedAt;

  /** Set when the worker that holds the snapshot is gone. The next pass finds its replacement. */
  private boolean workerLost;

  ChunkWindow(
      Run run, RunOutline outline, WorkTotals done, ConnectionPermits permits, Listener listener) {
    this.permits = permits;
    this.run = run;
    this.width = outline.window();
    this.tasks = outline.tasks();
    this.recordsEach = outline.tasks() <= FEW_TASKS;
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
    permits.widened(run.job(), Math.min(width, page.tasks().size()), () -> copy(page));
    return workerLost ? null : page.next();
  }

  private void copy(TaskPage page) {
    CancellationScope scope = Workflow.newCancellationScope(() -> slide(page));
    try {
      scope.run();
    } catch (RuntimeException failure) {
      scope.cancel();
      // getFailure waits for the task, cancelled or not.
      flights.forEach(flight -> flight.result().getFailure());
      throw failure;
    }
  }

  private void slide(TaskPage page) {
    Deque<TaskPage.Task> waiting = new ArrayDeque<>(page.tasks());
    while (!waiting.isEmpty() || !flights.isEmpty()) {
      permits.giveBack(flights.size());
      while (hasRoom() && !waiting.isEmpty()) {
        TaskPage.Task task = waiting.remove();
        flights.add(
            new Flight(
                task.number(),
                Workflow.currentTimeMillis(),
                steps.startChunk(run, task, page.worker())));
      }
      Workflow.await(
          () ->
              flights.stream().anyMatch(Flight::isOver)
                  || permits.canGiveBack(flights.size())
                  || (hasRoom() && !waiting.isEmpty()));
      int next =
          waiting.isEmpty() ? requireNonNullElse(page.next(), tasks) : waiting.element().number();
      flights.stream().filter(Flight::isOver).toList().forEach(flight -> land(flight, next, page));
      if (workerLost) {
        waiting.clear();
      }
    }
    // A cancellation that went unnoticed here would be lost when the workflow continues as new.
    CancellationScope.throwCanceled();
  }

  private boolean hasRoom() {
    return flights.size() < permits.width(width);
  }

  private void land(Flight flight, int next, TaskPage page) {
    flights.remove(flight);
    if (page.worker() != null
        && flight.result().getFailure() instanceof ActivityFailure failure
        && TemporalFailures.isUnclaimed(failure)) {
      workerLost = true;
      return;
    }
    done = done.plus(flight.result().get());
    long now = Workflow.currentTimeMillis();
    boolean worthRecording =
        recordsEach || now - Math.min(recordedAt, flight.startedAt()) >= MEMO_INTERVAL_MILLIS;
    if (worthRecording) {
      recordedAt = now;
    }
    FinishedTasks frontier =
        new FinishedTasks(tasks, next, flights.stream().map(Flight::task).toList());
    listener.copied(flight.task(), done, frontier, worthRecording);
  }
}
