package io.rowferry.workflows.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the plan, small enough for a workflow's history. The full plan is in the ledger.
 *
 * @param runId the new run's id, or that of the run being resumed
 * @param tasks how many tasks there are; a task is one chunk, or several small tables
 * @param window how many tasks may run at once
 * @param done what a resumed run has already copied
 * @param onOneHost whether every step must run on the host that analysed the job
 * @param host the worker that analysed the job; null outside a workflow
 * @param signed whether the plan in the ledger is signed with the run's key
 */
public record RunOutline(
    String runId,
    int tables,
    int tasks,
    long chunks,
    long estimatedRows,
    int window,
    WorkTotals done,
    boolean onOneHost,
    List<String> warnings,
    @Nullable WorkerHost host,
    boolean signed) {

  public RunOutline(
      String runId,
      int tables,
      int tasks,
      long chunks,
      long estimatedRows,
      int window,
      WorkTotals done,
      boolean onOneHost,
      List<String> warnings) {
    this(
        runId, tables, tasks, chunks, estimatedRows, window, done, onOneHost, warnings, null, true);
  }

  public RunOutline withHost(WorkerHost workerHost) {
    return new RunOutline(
        runId,
        tables,
        tasks,
        chunks,
        estimatedRows,
        window,
        done,
        onOneHost,
        warnings,
        workerHost,
        signed);
  }
}
