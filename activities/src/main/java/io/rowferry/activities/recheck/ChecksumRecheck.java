package io.rowferry.activities.recheck;

import io.rowferry.activities.copy.BandwidthLimiter;
import io.rowferry.activities.copy.ChunkChecksum;
import io.rowferry.activities.copy.ChunkRows;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.step.Parallel;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.ChunkStaging;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.workflows.job.Job;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Compares chunks by checksum and has those that differ copied again. For sinks that cannot merge.
 */
final class ChecksumRecheck {

  private final StaleTable stale;
  private final TablePlan table;

  ChecksumRecheck(StaleTable stale) {
    this.stale = stale;
    this.table = stale.table();
  }

  void run() {
    Set<Task.Chunk> differing = ConcurrentHashMap.newKeySet();
    Parallel.forEach(
        stale.finished(),
        stale.threads(),
        chunk -> {
          if (differs(chunk)) {
            differing.add(chunk);
          }
        });
    if (!differing.isEmpty() && table.rows().kind() == TablePlan.Target.KEPT_STAGING) {
      throw StoreException.permanent(
          "The source has changed since some rows were staged in "
              + table.rows().target()
              + ", and the job may not empty that table. Remove this run's rows from it, and run the job again.");
    }
    stale.commit(
        (sink, ledger) -> {
          for (Task.Chunk chunk : stale.finished()) {
            Ledger.Copied copied = stale.recordOf(chunk);
            if (!differing.contains(chunk)) {
              ledger.replace(
                  chunk.number(),
                  copied.asOf(stale.snapshotRecord().instant(), copied.rows(), copied.changed()));
              continue;
            }
            ledger.forgetChunk(chunk.number());
            if (sink.has(Staging.class)) {
              sink.get(ChunkStaging.class).deleteChunk(table.rows().target(), chunk.number());
            }
          }
        });
  }

  private boolean differs(Task.Chunk chunk) {
    Ledger.Copied copied = stale.recordOf(chunk);
    if (copied.instant().equals(stale.snapshotRecord().instant())) {
      return false;
    }
    return copied.checksum().isEmpty()
        || !new SnapshotReads(stale.run().job().source(), stale.stores(), stale.attempt())
            .read(
                stale.snapshot(),
                stale.snapshotRecord().unlocked(),
                source -> checksum(source, chunk, ChunkChecksum.isTyped(copied.checksum())))
            .orElseThrow(() -> StoreException.retryable("The snapshot was lost."))
            .equals(copied.checksum());
  }

  private String checksum(SourceSession source, Task.Chunk chunk, boolean typed) {
    Job job = stale.run().job();
    BandwidthLimiter limiter =
        new BandwidthLimiter(stale.attempt(), job.bandwidthThrottling(), false);
    ChunkChecksum checksum = new ChunkChecksum(typed);
    RowStream rows =
        ChunkRows.read(source, job, table.loadOf(chunk.number()).mapping(), chunk.bounds(), typed);
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      limiter.count(batch.rows(), batch.sizeInBytes());
      checksum.add(batch);
    }
    return checksum.value();
  }
}
