package io.rowferry.activities.copy;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.lifecycle.SchemaDriftCheck;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.ChunkTrace;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.run.Run;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Copies all the chunks of a task in one transaction, because a small table's own lock, records and
 * commit would cost more than its rows. It handles only the ordinary case. In any other it writes
 * nothing, and {@link ChunkCopier} takes the chunks one at a time.
 */
final class SmallChunkCopier {

  private final Run run;
  private final StorePools stores;
  private final Attempt attempt;
  private final Map<Task.Chunk, TablePlan> chunks;
  private final int first;

  /** Held back, because chunks that are undone must not be counted as finished. */
  private final List<ChunkTrace> traces = new ArrayList<>();

  /** The chunks' numbers must be consecutive. */
  SmallChunkCopier(Run run, StorePools stores, Attempt attempt, Map<Task.Chunk, TablePlan> chunks) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
    this.chunks = chunks;
    this.first = chunks.keySet().iterator().next().number();
  }

  /** Returns the committed chunks by number: either all of them, or none. */
  Map<Integer, Ledger.Copied> copy() {
    if (chunks.size() < 2
        || run.job().maxRejects() > 0
        || !run.job().source().logMarks().isEmpty()) {
      return Map.of();
    }
    long rows = attempt.rows();
    long bytes = attempt.bytes();
    try {
      return stores.writing(
          run.job().sink(), attempt, sink -> canUndo(sink) ? commit(sink) : Map.of());
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT || attempt.isCancelled()) {
        traces.stream().filter(trace -> !trace.finished()).forEach(attempt::report);
        throw e;
      }
      // One at a time, the tables before the faulty one are kept, and a refused row is named.
      attempt.advance(rows - attempt.rows(), bytes - attempt.bytes());
      return Map.of();
    }
  }

  private boolean canUndo(SinkSession sink) {
    return sink.has(Savepoints.class)
        && !sink.has(ChunkOverwrite.class)
        && sink.records().commitWithRows()
        && chunks.values().stream()
            .flatMap(table -> table.loads().stream())
            .noneMatch(load -> load.storage() == Table.Storage.NO_TRANSACTIONS);
  }

  private Map<Integer, Ledger.Copied> commit(SinkSession sink) {
    List<TablePlan> tables = List.copyOf(chunks.values());
    Leases leases = new Leases(sink, run.id());
    Map<String, Long> epochs = leases.epochs(tables);
    if (isBegun(sink)) {
      return Map.of();
    }
    RunSnapshot snapshot = new RunSnapshot(run, stores, attempt);
    Map<Integer, Ledger.Copied> copied =
        snapshot.await(
            sink,
            held ->
                held.recheck() || snapshot.isHeldElsewhere(held)
                    ? Optional.of(Map.of())
                    : snapshot
                        .reads()
                        .read(
                            requireNonNull(held.id()),
                            held.unlocked(),
                            source -> write(source, sink, held.instant())));
    if (!copied.isEmpty()) {
      if (!leases.fenceAll(tables).equals(epochs)) {
        throw StoreException.retryable("A table was started over.");
      }
      new Ledger(sink, run.id()).record(copied);
      sink.commitLazily();
      traces.forEach(attempt::report);
    }
    return copied;
  }

  private Map<Integer, Ledger.Copied> write(
      SourceSession source, SinkSession sink, String instant) {
    // An earlier attempt that has committed nothing holds this lock, whichever way it copies.
    sink.locks().enter(run.id(), ChunkCopier.lockOf(first));
    if (isBegun(sink)) {
      return Map.of();
    }
    String hashKey = stores.hashKey(run.job());
    Map<Integer, Ledger.Copied> copied = new LinkedHashMap<>();
    chunks.forEach(
        (chunk, table) ->
            copied.put(
                chunk.number(),
                StepFailures.at(
                    "Table " + table.sink(),
                    () ->
                        new ChunkTransfer(run, hashKey, attempt, table, chunk)
                            .run(source, sink, false, instant, traces::add))));
    SchemaDriftCheck.checkRead(source, List.copyOf(chunks.values()));
    return copied;
  }

  private boolean isBegun(SinkSession sink) {
    return !new Ledger(sink, run.id()).chunks(first, first + chunks.size()).isEmpty();
  }
}
