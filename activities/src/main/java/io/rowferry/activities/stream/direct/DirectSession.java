package io.rowferry.activities.stream.direct;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.TaskGroup;
import io.rowferry.activities.stream.apply.ChangeFeed;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.apply.SourceCheckpoint;
import io.rowferry.activities.stream.apply.WorkerPosition;
import io.rowferry.activities.stream.lifecycle.TransportSession;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a direct stream. The log is read only while every apply worker has a feed open, and from the
 * earliest of their stored positions. So nothing is read during a load, and the source keeps the
 * changes meanwhile. When a worker rolls back, the changes are read from the source again.
 */
final class DirectSession implements TransportSession {
  /** It never changes, since the state and the workers' positions are deleted together. */
  private static final String GENERATION = "direct";

  private static final long FIRST_ENTRY = 1;

  private final StreamContext context;
  private final StreamMonitor monitor;
  private final String owner;
  private final @Nullable CapturedTables storedTables;
  private @Nullable ChangeQueue queue;
  private Duration stallLimit = Duration.ofSeconds(30);

  DirectSession(StreamContext context, StreamMonitor monitor, String owner) {
    this.context = context;
    this.monitor = monitor;
    this.owner = owner;
    ReplicaLedger.update(
        context,
        ledger -> {
          ledger.claim(GENERATION, owner, Math.max(1, ledger.positions().size()), FIRST_ENTRY);
          alignWorkers(ledger);
        });
    monitor.forgetPending();
    storedTables = ReplicaLedger.read(context, ReplicaLedger::captured).orElse(null);
  }

  @Override
  public @Nullable CapturedTables storedTables() {
    return storedTables;
  }

  @Override
  public String generation() {
    return GENERATION;
  }

  @Override
  public long firstEntry() {
    return FIRST_ENTRY;
  }

  @Override
  public Optional<LogSnapshot> establish(CapturedTables tables) {
    update(ledger -> ledger.putCaptured(tables));
    SourceCheckpoint stored =
        ReplicaLedger.read(context, ReplicaLedger::positions).get(0).checkpoint();
    Optional<LogSnapshot> origin =
        context.log().establish(tables.names(), stored == null ? null : stored.position());
    try {
      if (stored == null) {
        storeFirstPosition(tables.names(), origin);
      }
      return origin;
    } catch (RuntimeException e) {
      origin.ifPresent(LogSnapshot::close);
      throw e;
    }
  }

  @Override
  public void run(StreamContext parent, Runnable positionStored) {
    positionStored.run();
    TaskGroup.run(parent, List.of(this::readForWorkers, this::watchRetainedLog));
  }

  @Override
  public synchronized ChangeFeed open(
      ReplicaLedger ledger, int worker, int workers, WorkerPosition from) {
    if (queue == null || queue.closed().isDone()) {
      if (queue != null && queue.hasStalled()) {
        // The worker may only be slow, and must then get enough time in the end.
        stallLimit = stallLimit.multipliedBy(2);
      }
      queue = new ChangeQueue(workers, stallLimit);
    }
    return new DirectFeed(queue, ledger, worker, workers, from);
  }

  private void readForWorkers(StreamContext own) {
    while (true) {
      ChangeQueue ready = readyQueue();
      if (ready != null) {
        TaskGroup.runUntil(
            own, ready.closed(), List.of(new QueueFiller(ready, monitor, owner)::run));
      }
      own.attempt().pause(Duration.ofMillis(20));
    }
  }

  private synchronized @Nullable ChangeQueue readyQueue() {
    return queue != null && queue.isReady() ? queue : null;
  }

  private void watchRetainedLog(StreamContext own) {
    while (true) {
      monitor.retrying("retained log", own, () -> monitor.retained(own.log().retainedBytes()));
      own.attempt().pause(Duration.ofSeconds(own.stream().heartbeatSeconds()));
    }
  }

  /**
   * Moves every worker back to the earliest boundary, with the counts of what each followed table
   * has had beyond it. After that, tables may join, leave or go to another worker.
   */
  private static void alignWorkers(ReplicaLedger ledger) {
    List<WorkerPosition> positions = ledger.positions();
    if (positions.get(0).checkpoint() == null) {
      return;
    }
    List<SourceCheckpoint> checkpoints =
        positions.stream().map(position -> requireNonNull(position.checkpoint())).toList();
    SourceCheckpoint start = ChangeQueue.earliest(checkpoints);
    List<ChangeCounts> applied =
        checkpoints.stream().map(own -> ChangeCounts.appliedAfter(start, own)).toList();
    ChangeCounts ahead = new ChangeCounts();
    for (ReplicatedTable table : ledger.tables()) {
      ahead.add(table.name(), applied.get(table.workerOf(positions.size())).get(table.name()));
    }
    SourceCheckpoint aligned =
        new SourceCheckpoint(
            start.position(), start.sequence(), start.history(), List.of(), ahead.toList());
    String order = positions.get(checkpoints.indexOf(start)).order();
    for (int worker = 0; worker < positions.size(); worker++) {
      WorkerPosition old = positions.get(worker);
      ledger.put(
          worker, new WorkerPosition(old.owner(), start.sequence(), order, old.changes(), aligned));
    }
  }

  private void storeFirstPosition(List<TableName> tables, Optional<LogSnapshot> origin) {
    List<String> history = new ArrayList<>();
    LogPosition position =
        origin
            .map(snapshot -> new LogPosition(snapshot.from().apply(tables.get(0)), Map.of()))
            .orElseGet(() -> readFirstBoundary(tables, history));
    SourceCheckpoint first =
        new SourceCheckpoint(position, FIRST_ENTRY, history.size(), List.of(), List.of());
    update(
        ledger -> {
          IntStream.range(0, history.size()).forEach(i -> ledger.putHistory(i, history.get(i)));
          ledger.put(0, new WorkerPosition(owner, FIRST_ENTRY, LogPosition.START, 0, first));
        });
  }

  /** Adds to {@code history} the records that come before that boundary. */
  private LogPosition readFirstBoundary(List<TableName> tables, List<String> history) {
    CompletableFuture<LogPosition> first = new CompletableFuture<>();
    LogReader reader = context.log().reader(new LogStart(tables, null, List.of(), false));
    TaskGroup.runUntil(
        context,
        first,
        List.of(
            own ->
                reader.read(
                    own,
                    event -> {
                      if (event instanceof LogEvent.Boundary boundary) {
                        first.complete(boundary.position());
                      } else if (event instanceof LogEvent.History record && !first.isDone()) {
                        history.add(record.record());
                      }
                    })));
    return first.join();
  }

  /** Commits the work only if this instance still owns the stream. */
  private void update(Consumer<ReplicaLedger> work) {
    ReplicaLedger.update(
        context,
        ledger -> {
          ledger.requireOwner(owner);
          var unused = ledger.lock(0, owner);
          work.accept(ledger);
        });
  }
}
