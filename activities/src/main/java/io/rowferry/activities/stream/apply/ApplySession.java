package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.Partitions;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.TimedCommits;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A worker's use of one session of the replica, from its stored position until something fails. */
final class ApplySession {
  private static final int MAX_BUFFERED_ROWS = 20_000;
  private static final int MAX_BUFFERED_BYTES = 4 << 20;

  /** While more changes are waiting, a transaction of the replica takes them in for this long. */
  private static final long MAX_TRANSACTION_NANOS = TimeUnit.MILLISECONDS.toNanos(150);

  private final ApplyWorker worker;
  private final ApplyContext shared;
  private final ChangeFeed feed;
  private final SinkSession sink;
  private final boolean atomic;

  /** A transaction stays open for at least this long, unless something needs it committed. */
  private final long minTransactionNanos;

  private final Cascades cascades;
  private final Map<TableName, TableApplier> targets = new HashMap<>();
  private final Set<TableApplier> touched = new LinkedHashSet<>();
  private final List<TableApplier> behindLoad = new ArrayList<>();
  private final ComparisonHook hook;
  private final LineageCheck lineages;
  private WorkerPosition stored;
  private String reached;

  /** The end of the last transaction that has changed the replica, or an order after it. */
  private String changedUpTo;

  private boolean hasChanges;
  private LogEntry.Begin begin = new LogEntry.Begin(LogPosition.START, 0);
  private boolean open;
  private boolean atBoundary;
  private boolean flushDue;
  private long opened;
  private long changes;
  private long bufferedRows;
  private long bufferedBytes;

  ApplySession(
      ApplyWorker worker,
      ApplyContext shared,
      ChangeFeed feed,
      WorkerPosition stored,
      List<ReplicatedTable> tables) {
    this.worker = worker;
    this.shared = shared;
    this.feed = feed;
    this.stored = stored;
    sink = shared.sink();
    atomic = sink.has(Transactions.class);
    minTransactionNanos =
        sink.find(TimedCommits.class).map(timed -> timed.interval().toNanos()).orElse(0L);
    tables.forEach(table -> targets.put(table.name(), new TableApplier(shared, table)));
    targets.values().stream()
        .filter(target -> !target.replicated().settled().equals(LogPosition.START))
        .forEach(behindLoad::add);
    reached = stored.order();
    hook =
        new ComparisonHook(
            worker,
            shared.context(),
            sink,
            () -> targets.values().stream().map(TableApplier::replicated));
    changedUpTo = reached;
    cascades = new Cascades(shared, targets, hook);
    lineages =
        new LineageCheck(
            shared, targets.values(), target -> reload(target, "is no longer in the replica"));
    report();
  }

  /**
   * Whether a table that changed during its load may still have rows newer than the log position.
   */
  boolean isCatchingUp() {
    return behindLoad.stream()
        .anyMatch(
            target ->
                !target.replicated().settled().equals(target.replicated().from())
                    && reached.compareTo(target.replicated().settled()) < 0);
  }

  /** Returns when the feed has closed, or the attempt is cancelled. */
  void apply() {
    if (shared.refused().hasFailure()) {
      targets.values().forEach(target -> followSchema(target, SchemaFollower::planLabels));
    }
    while (feed.isOpen() && !shared.context().isCancelled()) {
      if (!hasChanges) {
        updateSchema(reached);
      }
      lineages.poll();
      hook.poll(open);
      if (hook.stopsAt(reached) && !awaitRelease(reached)) {
        break;
      }
      List<LogEntry> page = feed.poll(atBoundary && mayCommit());
      apply(page);
      if (page.isEmpty() && atBoundary && mayCommit()) {
        commit();
      }
      if (!open && shared.deadLetters().count() > 0) {
        replayIfWanted();
      }
    }
    keepWholeTransactions();
  }

  private void apply(List<LogEntry> page) {
    int lastCommit =
        IntStream.range(0, page.size())
            .filter(i -> page.get(i) instanceof LogEntry.Commit)
            .max()
            .orElse(-1);
    for (int i = 0; i < page.size(); i++) {
      LogEntry entry = page.get(i);
      boolean isNew = !feed.isApplied(entry);
      if (entry instanceof LogEntry.Begin began) {
        if (!hasChanges && !began.order().equals(LogPosition.END)) {
          updateSchema(began.order());
        }
        if (hook.stopsBefore(began) && !awaitRelease(began.order())) {
          return;
        }
        hook.began(began);
        begin = began;
      } else if (entry instanceof LogEntry.Commit) {
        hook.ended();
      } else if (isNew && entry instanceof LogEntry.Change change) {
        apply(feed.next(), change);
      }
      feed.advance(entry);
      if (isNew && entry instanceof LogEntry.Commit commit) {
        enter();
        atBoundary = true;
        reached = commit.order();
        changedUpTo = hasChanges ? reached : changedUpTo;
        hasChanges = false;
        // If the page ends inside a transaction, the next chance to commit may be far off.
        if (shared.refused().isPassedBy(feed.next())
            || (i == lastCommit
                && mayCommit()
                && (i < page.size() - 1 || System.nanoTime() - opened >= MAX_TRANSACTION_NANOS))) {
          commit();
        }
      } else if (flushDue && atomic) {
        flush();
      } else if (flushDue) {
        commit();
      }
    }
  }

  private void apply(long id, LogEntry.Change change) {
    TableApplier target = targets.get(change.table());
    if (target == null
        || id < target.replicated().next()
        || begin.order().compareTo(target.replicated().from()) < 0) {
      return;
    }
    if (cascades.precede(change, begin.order())) {
      flush();
    }
    if (changes == 0 && (change instanceof LogEntry.Row || change instanceof LogEntry.Truncate)) {
      worker.monitor().pending(id, begin.millis());
    }
    if (change instanceof LogEntry.Altered altered) {
      followSchema(target, follower -> follower.plan(altered));
    } else if (change instanceof LogEntry.Row row) {
      if (!target.fits(row.layout())) {
        followSchema(
            target, follower -> follower.plan(new LogEntry.Altered(row.layout(), "", false)));
      }
      target
          .unknownColumn(row)
          .ifPresent(column -> followSchema(target, follower -> follower.planField(column)));
      write(id, target, row);
    } else if (change instanceof LogEntry.Unchecked) {
      cascades.skipNext();
    } else if (change instanceof LogEntry.Stale stale) {
      reload(target, stale.reason());
    } else if (change instanceof LogEntry.PartitionSeen seen) {
      followPartition(target, seen.partition());
    } else if (change instanceof LogEntry.Stop stop) {
      keepWholeTransactions();
      throw StoreException.permanent(
          stop.reason()
              + " The replica has nothing that came after it. To go on, reload "
              + stop.table()
              + " with POST /api/cdc/streams/{name}/reload.");
    } else if (change instanceof LogEntry.Truncate) {
      followSchema(target, SchemaFollower::planTruncate);
      use(target);
      hook.changedWhole(change.table());
      target.truncate();
    }
  }

  private void write(long id, TableApplier target, LogEntry.Row row) {
    // Without transactions, a crash repeats what came after the last commit.
    boolean alone = !atomic && row.isPartial() && target.moves(row);
    if (alone) {
      commit();
    }
    use(target);
    hook.changed(target.replicated(), row);
    boolean settled = begin.order().compareTo(target.replicated().settled()) >= 0;
    target.add(id, row, settled, settled && atomic && !shared.refused().hasFailure());
    cascades.add(row, begin.order());
    bufferedBytes += row.sizeInBytes();
    flushDue = ++bufferedRows >= MAX_BUFFERED_ROWS || bufferedBytes >= MAX_BUFFERED_BYTES || alone;
  }

  private void use(TableApplier target) {
    enter();
    if (touched.add(target)) {
      lineages.check(target);
    }
    atBoundary = false;
    hasChanges = true;
    changes++;
  }

  /** Every transaction before this order must have been applied, and no part of another. */
  private void updateSchema(String order) {
    MigratedSchema schema = shared.schema();
    if (schema != null && schema.isDue(order)) {
      commit();
      sink.rollback();
      schema.update(shared.context(), order, changedUpTo);
      targets.values().forEach(TableApplier::forgetColumns);
      cascades.schemaChanged();
    }
  }

  /** Some engines commit DDL by themselves, so all that came before it is committed first. */
  private void followSchema(
      TableApplier target, Function<SchemaFollower, Optional<Runnable>> planner) {
    planner
        .apply(follower(target))
        .ifPresent(
            step -> {
              commit();
              enter();
              step.run();
              commit();
              cascades.schemaChanged();
            });
  }

  private SchemaFollower follower(TableApplier target) {
    return new SchemaFollower(
        shared,
        target,
        () -> {
          commit();
          enter();
        });
  }

  /** A new partition is recorded within the transaction that has its first rows. */
  private void followPartition(TableApplier target, String partition) {
    if (Partitions.lacks(target.replicated().source(), partition)) {
      if (shared.schema() != null && shared.refused().isNewPartition(partition)) {
        // The next try finds the partition. Until then, a default partition would take its rows.
        throw StoreException.badRow(target.replicated().name() + " has a new partition.", null);
      }
      follower(target)
          .withPartition(partition)
          .ifPresentOrElse(
              now -> {
                enter();
                target.flush();
                target.follow(target.replicated().with(now));
              },
              () -> reload(target, "has had its partitions changed"));
    }
  }

  private void reload(TableApplier target, String why) {
    keepWholeTransactions();
    enter();
    follower(target).reload(why);
  }

  /** Commits at a boundary, or else rolls back. What is rolled back will be applied again. */
  private void keepWholeTransactions() {
    if (atBoundary) {
      commit();
    } else {
      sink.rollback();
      open = false;
    }
  }

  /** Lets a comparison see the replica at this order. Returns false if the feed has closed. */
  private boolean awaitRelease(String order) {
    commit();
    return hook.await(order, feed::isOpen);
  }

  private void replayIfWanted() {
    if (shared.ledger().isReplayWanted(worker.number())) {
      enter();
      targets.values().forEach(TableApplier::replay);
      shared.ledger().replayed(worker.number());
      commit();
    } else {
      sink.rollback();
    }
  }

  private boolean mayCommit() {
    return System.nanoTime() - opened >= minTransactionNanos;
  }

  private void enter() {
    if (!open) {
      if (!shared.ledger().lock(worker.number(), worker.owner()).isAt(stored)) {
        throw StoreException.retryable("The replica has gone back to an earlier state.");
      }
      open = true;
      opened = System.nanoTime();
    }
  }

  private void flush() {
    touched.forEach(TableApplier::flush);
    touched.clear();
    cascades.run();
    bufferedRows = 0;
    bufferedBytes = 0;
    flushDue = false;
  }

  private void commit() {
    if (!open) {
      return;
    }
    flush();
    shared.deadLetters().storeNew();
    hook.beforeCommit();
    behindLoad.removeIf(
        target -> {
          String settled = target.replicated().settled();
          boolean past = reached.compareTo(settled) >= 0 && !feed.mayRepeatBefore(settled);
          if (past) {
            target.follow(target.replicated().pastLoad());
          }
          return past;
        });
    stored =
        new WorkerPosition(
            worker.owner(), feed.next(), reached, stored.changes() + changes, feed.checkpoint());
    shared.ledger().put(worker.number(), stored);
    // The source or Kafka may discard these changes once they are committed.
    sink.commitDurably();
    open = false;
    atBoundary = false;
    feed.committed(stored);
    shared.refused().committed(stored.next());
    worker.monitor().applied.add(changes);
    changes = 0;
    report();
  }

  private void report() {
    worker.monitor().reached(worker.number(), stored.next(), reached, shared.deadLetters().count());
    if (!shared.refused().hasFailure()) {
      worker.monitor().recovered(worker.task());
    }
  }
}
