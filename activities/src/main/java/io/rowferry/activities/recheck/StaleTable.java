package io.rowferry.activities.recheck;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.SnapshotRecord;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.lifecycle.ChunkAuditor;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.Run;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A table whose finished chunks are from an earlier instant.
 *
 * @param snapshotRecord names the snapshot that they must be brought up to
 */
record StaleTable(
    Run run,
    StorePools stores,
    Attempt attempt,
    TableProgress progress,
    List<Task.Chunk> finished,
    SnapshotRecord snapshotRecord,
    int threads) {
  TablePlan table() {
    return progress.table();
  }

  String snapshot() {
    return requireNonNull(snapshotRecord.id());
  }

  Ledger.Copied recordOf(Task.Chunk chunk) {
    return requireNonNull(progress.chunks().get(chunk.number()));
  }

  /**
   * Runs the work in one transaction, which commits only if the table's chunks are still those that
   * were compared. No chunk in progress can commit afterwards.
   */
  void commit(BiConsumer<SinkSession, Ledger> work) {
    stores.writing(
        run.job().sink(),
        attempt,
        sink -> {
          sink.locks().enter(run.id(), "recheck");
          new Leases(sink, run.id()).restart(table());
          Ledger ledger = new Ledger(sink, run.id());
          if (!ledger.chunks(table()).equals(progress.chunks())
              || ledger.reached(Ledger.Stage.PUBLISHED, table())) {
            throw StoreException.retryable(
                "Its chunks changed while they were compared with the new snapshot.");
          }
          work.accept(sink, ledger);
          sink.commit();
          return true;
        });
  }

  /** Starts the table over, so that every chunk is copied again. */
  void restart() {
    stores.writing(
        run.job().sink(),
        attempt,
        sink -> {
          sink.locks().enter(run.id(), "recheck");
          new ChunkAuditor(run, sink).restart(table());
          sink.commit();
          return true;
        });
  }
}
