package io.rowferry.activities.stream.lifecycle;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.repair.Repairer;
import io.rowferry.activities.snapshot.HeldSnapshots;
import io.rowferry.activities.snapshot.PositionedSnapshot;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.SourceSnapshot;
import java.util.List;
import java.util.UUID;

/**
 * Brings tables that were each loaded at their own log position up to one position. Tables whose
 * cascading keys form a cycle need that. Between two positions, an action would pass through a
 * table that is already ahead, and miss the rows of the one that is behind.
 */
record CommonPosition(StreamContext context) {
  private static final int READERS = 2;

  /** Rewrites the rows that differ from a new snapshot, and returns that snapshot's position. */
  String reach(List<TableName> tables) {
    ObjectNode document = LoadJobs.of(context, tables);
    document.withObjectProperty("sink").put("allowOrphans", true);
    Job job = JobDocuments.parse(document);
    String id = "load-" + context.stream().name() + "-" + UUID.randomUUID();
    SnapshotReads reads = new SnapshotReads(job.source(), context.stores(), context.attempt());
    return PositionedSnapshot.open(
        reads,
        tables,
        READERS,
        id,
        opened -> {
          String snapshot = opened.snapshot().id();
          Run run =
              new Run(
                  id,
                  job,
                  null,
                  new SourceSnapshot(snapshot, HeldSnapshots.holderOf(snapshot).orElse(null)),
                  null);
          long differing =
              new Repairer(run, context.stores(), context.attempt())
                  .repair(List.of())
                  .remaining()
                  .differingTables();
          // A repair whose snapshot is lost reads the present rows, which equal no known position.
          if (!reads.canRead(snapshot)) {
            throw StoreException.retryable("The source's snapshot was lost.");
          }
          if (differing > 0) {
            throw StoreException.permanent(
                "The foreign keys of %s form a cycle, so these tables must be loaded at one log position, and %d of them could not be made equal to the source. 'rowferry verify' names the rows."
                    .formatted(tables, differing));
          }
          return opened.order();
        });
  }
}
