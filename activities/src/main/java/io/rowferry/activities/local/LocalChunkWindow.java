package io.rowferry.activities.local;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Makes one pass over a run's pending tasks, copying several at a time. */
final class LocalChunkWindow {
  private static final int PAGE = 1000;
  private static final long REPORT_MILLIS = 200;

  private final Retries retries;
  private final ProgressListener listener;
  private final Run run;
  private final Attempt scope = new Attempt();
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  /** Its monitor also guards {@link #nextPage}, and is held while a page is read. */
  private final Deque<TaskPage.Task> waiting = new ArrayDeque<>();

  private @Nullable Integer nextPage = 0;

  /** Each task's latest attempt. Its monitor also guards {@link #done}. */
  private final Map<Integer, Attempt> inFlight = new HashMap<>();

  private WorkTotals done;

  LocalChunkWindow(Retries retries, ProgressListener listener, Run run, WorkTotals done) {
    this.retries = retries;
    this.listener = listener;
    this.run = run;
    this.done = done;
  }

  void cancel() {
    scope.cancel();
  }

  /** Waits until no task is running. Then it returns the totals or throws the first failure. */
  WorkTotals copy(int width) {
    CountDownLatch running = new CountDownLatch(width);
    for (int number = 1; number <= width; number++) {
      new Thread(() -> work(running), "rowferry-chunk-" + number).start();
    }
    await(running);
    Throwable failure = firstFailure.get();
    if (failure instanceof Error error) {
      throw failure instanceof OutOfMemoryError
          ? StepFailures.outOfMemory()
          : new IllegalStateException(error);
    }
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    return progress();
  }

  private void await(CountDownLatch running) {
    boolean ended = false;
    while (!ended) {
      try {
        ended = running.await(REPORT_MILLIS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        // Cancelling handles the interrupt. Setting the flag again would break the cleanup.
        cancel();
      }
      listener.progressed(progress());
    }
  }

  private void work(CountDownLatch running) {
    try {
      for (TaskPage.Task task = next(); task != null; task = next()) {
        copyTask(task);
      }
    } catch (RuntimeException | Error failure) {
      if (firstFailure.compareAndSet(null, failure)) {
        cancel();
      }
    } finally {
      running.countDown();
    }
  }

  private TaskPage.@Nullable Task next() {
    synchronized (waiting) {
      while (waiting.isEmpty() && nextPage != null) {
        TaskPage page = new RetriedSteps(retries, scope).pendingTasks(run, nextPage, PAGE);
        waiting.addAll(page.tasks());
        nextPage = page.next();
      }
      return waiting.poll();
    }
  }

  private void copyTask(TaskPage.Task task) {
    if (task.number() == TaskPage.RECHECK) {
      listener.rechecking();
    }
    WorkTotals totals =
        retries.call(
            scope,
            Retries.DEFAULT_ATTEMPTS,
            (steps, attempt) -> {
              synchronized (inFlight) {
                inFlight.put(task.number(), attempt);
              }
              return steps.copyChunk(run, task.number());
            });
    synchronized (inFlight) {
      inFlight.remove(task.number());
      done = done.plus(totals);
    }
    if (task.number() != TaskPage.RECHECK) {
      listener.copied(task, totals);
    }
  }

  private WorkTotals progress() {
    synchronized (inFlight) {
      return inFlight.values().stream()
          .map(attempt -> new WorkTotals(0, attempt.rows(), attempt.bytes(), 0))
          .reduce(done, WorkTotals::plus);
    }
  }
}
