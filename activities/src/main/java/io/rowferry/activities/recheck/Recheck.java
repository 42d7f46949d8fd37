package io.rowferry.activities.recheck;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rowferry.activities.copy.ChunkChecksum;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.PlanSignatures;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.lifecycle.ChunkAuditor;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Compares the finished chunks with a new snapshot after the old one was lost. Each table commits
 * separately, so a retry has fewer tables to check.
 */
public final class Recheck {
  /** The ledger value which says that an append-only sink may have rows from an earlier instant. */
  public static final String SENT_AGAIN = "sent again";

  private final Run run;
  private final StorePools stores;
  private final Attempt attempt;
  private final RunSnapshot snapshot;

  public Recheck(Run run, StorePools stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
    this.snapshot = new RunSnapshot(run, stores, attempt);
  }

  public void run() {
    SnapshotRecord snapshotRecord =
        writing(
            sink ->
                snapshot.await(
                    sink,
                    found ->
                        Optional.of(found)
                            .filter(
                                held ->
                                    snapshot.isHeldElsewhere(held)
                                        || snapshot.reads().canRead(requireNonNull(held.id())))));
    if (snapshot.isHeldElsewhere(snapshotRecord)) {
      return;
    }
    List<TableProgress> stale =
        writing(
            sink -> {
              Ledger ledger = new Ledger(sink, run.id());
              return new ChunkAuditor(run, sink)
                  .staleTables(TableProgress.of(ledger, ledger.tables()), snapshotRecord);
            });
    if (!stale.isEmpty()) {
      recordEarlierRows();
      recheck(stale, snapshotRecord);
    } else if (writing(sink -> new Ledger(sink, run.id()).chunks(0, Integer.MAX_VALUE).isEmpty())) {
      recordEarlierRows();
    }
    writing(
        sink -> {
          sink.locks().enter(run.id(), "recheck");
          SnapshotRecord.change(
              new Ledger(sink, run.id()),
              latest ->
                  latest.instant().equals(snapshotRecord.instant())
                      ? latest.withRecheck(false)
                      : latest);
          sink.commit();
          return true;
        });
  }

  /**
   * Even if no finished chunk differs, an interrupted one may have sent rows from the old snapshot.
   */
  private void recordEarlierRows() {
    writing(
        sink -> {
          if (!sink.has(Staging.class)) {
            sink.locks().enter(run.id(), "recheck");
            new Ledger(sink, run.id()).putValue(SENT_AGAIN, "true");
            sink.commit();
          }
          return true;
        });
  }

  private void recheck(List<TableProgress> stale, SnapshotRecord snapshotRecord) {
    RunOutline outline = writing(sink -> new Ledger(sink, run.id()).plan().outline());
    Map<Integer, Task.Chunk> chunks =
        writing(
            sink ->
                new Ledger(sink, run.id())
                    .tasks(0, outline.tasks()).values().stream()
                        .flatMap(task -> task.chunks().stream())
                        .collect(toMap(Task.Chunk::number, chunk -> chunk)));
    PlanSignatures signatures = new PlanSignatures(run.planKey());
    int threads = ConnectionLimit.threads(run.job(), outline.window());
    for (TableProgress progress : stale) {
      TablePlan table = progress.table();
      List<Task.Chunk> finished =
          progress.chunks().keySet().stream()
              .map(number -> requireNonNull(chunks.get(number)))
              .toList();
      finished.forEach(chunk -> signatures.check(chunk, table));
      StaleTable work =
          new StaleTable(run, stores, attempt, progress, finished, snapshotRecord, threads);
      StepFailures.doAt(
          "Table " + table.sink(),
          () -> {
            if (writing(sink -> ChunkChecksum.serves(table.rows(), sink))) {
              new ChecksumRecheck(work).run();
            } else {
              new RowRecheck(work).run();
            }
          });
    }
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.job().sink(), attempt, work);
  }
}
