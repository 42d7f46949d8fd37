package io.rowferry.cdc.replica;

import static java.util.stream.Collectors.toSet;

import io.rowferry.cdc.bridge.SourceLogs;
import io.rowferry.cdc.kafka.Superseded;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.PageReader;
import io.rowferry.connectors.change.Partitions;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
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
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A lane's work in one session of the replica, from its stored place until something fails. */
final class ApplySession implements AutoCloseable {
  private static final int WINDOW_ROWS = 20_000;
  private static final int WINDOW_BYTES = 4 << 20;

  /** While more is waiting, a transaction takes it in for this long. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(150);

  private static final Duration GLANCE = Duration.ofMillis(2);
  private static final Duration IDLE = Duration.ofMillis(500);

  private final ApplyWorker lane;
  private final ApplyContext place;
  private final SinkSession sink;
  private final boolean atomic;
  private final Map<TableName, TableApplier> targets = new HashMap<>();
  private final Set<TableApplier> touched = new LinkedHashSet<>();
  private final List<TableApplier> behindLoad = new ArrayList<>();

  private ReplicaLedger.Place stored;
  private long next;
  private String reached;
  private LogEntry.Begin begin = new LogEntry.Begin(LogPosition.START, 0);
  private boolean open;
  private boolean atBoundary;
  private long opened;
  private long changes;
  private long windowRows;
  private long windowBytes;

  ApplySession(ApplyWorker lane, StreamContext site, SinkSession sink, Refusals refusals) {
    this.lane = lane;
    this.sink = sink;
    atomic = sink.has(Transactions.class);
    ReplicaLedger ledger = new ReplicaLedger(sink, site.stream().name());
    // Before the lane's lock, which a reader that has been superseded must not take from its
    // successor.
    if (ledger.places().stream().anyMatch(other -> !other.owner().equals(lane.owner))) {
      throw new Superseded();
    }
    stored = lock(ledger);
    List<ReplicatedTable> own =
        ledger.tables().stream().filter(table -> table.laneOf(lane.lanes) == lane.number).toList();
    place =
        new ApplyContext(
            site,
            SourceLogs.of(site),
            sink,
            ledger,
            new DeadLetterQueue(
                lane.topics, ledger, own.stream().map(ReplicatedTable::name).collect(toSet())),
            refusals,
            lane.gauges);
    sink.rollback();
    own.forEach(table -> targets.put(table.name(), new TableApplier(place, table)));
    targets.values().stream()
        .filter(target -> !target.followed().settled().equals(LogPosition.START))
        .forEach(behindLoad::add);
    next = stored.next();
    reached = stored.order();
    report();
  }

  long current() {
    return next - 1;
  }

  /** Whether a table that was being written may be ahead of the stream in places. */
  boolean isCatchingUp() {
    return behindLoad.stream()
        .anyMatch(
            target ->
                !target.followed().settled().equals(target.followed().from())
                    && reached.compareTo(target.followed().settled()) < 0);
  }

  void apply(TopicReader pages) {
    if (place.refusals().isTroubled()) {
      targets.values().forEach(target -> reshape(target, SchemaFollower::planLabels));
    }
    pages.seek(ApplyWorker.offset(next));
    while (!place.site().attempt().isCancelled()) {
      List<ConsumerRecord<byte[], byte[]>> records = pages.poll(atBoundary ? GLANCE : IDLE);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        apply(record.offset(), PageReader.read(record.value()));
      }
      if (records.isEmpty() && atBoundary) {
        commit();
      }
      if (!open && place.letters().count() > 0) {
        replayIfWanted();
      }
    }
  }

  private void apply(long offset, List<LogEntry> entries) {
    int lastCommit =
        IntStream.range(0, entries.size())
            .filter(i -> entries.get(i) instanceof LogEntry.Commit)
            .max()
            .orElse(-1);
    for (int i = 0; i < entries.size(); i++) {
      LogEntry entry = entries.get(i);
      long id = ApplyWorker.entry(offset, i);
      if (entry instanceof LogEntry.Begin began) {
        begin = began;
      }
      if (id < next) {
        continue;
      }
      if (entry instanceof LogEntry.Change change) {
        apply(id, change);
      }
      next = i == entries.size() - 1 ? ApplyWorker.entry(offset + 1, 0) : id + 1;
      if (entry instanceof LogEntry.Commit commit) {
        enter();
        atBoundary = true;
        reached = commit.order();
        // A page that ends inside a transaction is the last chance for a while.
        if (place.refusals().isPassedBy(next)
            || (i == lastCommit
                && (i < entries.size() - 1 || System.nanoTime() - opened >= LONGEST_NANOS))) {
          commit();
        }
      }
    }
  }

  private void apply(long id, LogEntry.Change change) {
    TableApplier target = targets.get(change.table());
    if (target == null
        || id < target.followed().next()
        || begin.order().compareTo(target.followed().from()) < 0) {
      return;
    }
    if (changes == 0 && (change instanceof LogEntry.Row || change instanceof LogEntry.Truncate)) {
      lane.gauges.pending(ApplyWorker.offset(id), begin.millis());
    }
    if (change instanceof LogEntry.Altered altered) {
      reshape(target, follower -> follower.plan(altered));
    } else if (change instanceof LogEntry.Row row) {
      if (!target.fits(row.shape())) {
        reshape(target, follower -> follower.plan(new LogEntry.Altered(row.shape(), "", false)));
      }
      target
          .unknownColumn(row)
          .ifPresent(column -> reshape(target, follower -> follower.planField(column)));
      write(id, target, row);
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
      reshape(target, SchemaFollower::planTruncate);
      use(target);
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
    boolean settled = begin.order().compareTo(target.followed().settled()) >= 0;
    target.add(id, row, settled, settled && atomic && !place.refusals().isTroubled());
    next = id + 1;
    windowBytes += row.sizeInBytes();
    if (++windowRows >= WINDOW_ROWS || windowBytes >= WINDOW_BYTES || alone) {
      if (atomic) {
        flush();
      } else {
        commit();
      }
    }
  }

  private void use(TableApplier target) {
    enter();
    touched.add(target);
    atBoundary = false;
    changes++;
  }

  /** Some engines commit DDL by themselves, so all that came before it is committed first. */
  private void reshape(TableApplier target, Function<SchemaFollower, Optional<Runnable>> planner) {
    planner
        .apply(follower(target))
        .ifPresent(
            step -> {
              commit();
              enter();
              step.run();
              commit();
            });
  }

  private SchemaFollower follower(TableApplier target) {
    return new SchemaFollower(
        place,
        target,
        () -> {
          commit();
          enter();
        });
  }

  /** A new partition is recorded within the transaction that has its first rows. */
  private void followPartition(TableApplier target, String partition) {
    if (Partitions.lacks(target.followed().source(), partition)) {
      follower(target)
          .withPartition(partition)
          .ifPresentOrElse(
              now -> {
                enter();
                target.flush();
                target.follow(target.followed().with(now));
              },
              () -> reload(target, "has had its partitions changed"));
    }
  }

  private void reload(TableApplier target, String why) {
    keepWholeTransactions();
    enter();
    follower(target).reload(why);
  }

  /** Before the lane ends. What is undone here is applied again from the stored place. */
  private void keepWholeTransactions() {
    if (atBoundary) {
      commit();
    } else {
      sink.rollback();
      open = false;
    }
  }

  private void replayIfWanted() {
    if (place.ledger().isReplayWanted(lane.number)) {
      enter();
      targets.values().forEach(TableApplier::replay);
      place.ledger().replayed(lane.number);
      commit();
    } else {
      sink.rollback();
    }
  }

  private void enter() {
    if (!open) {
      if (!lock(place.ledger()).equals(stored)) {
        throw StoreException.retryable("The replica has gone back to an earlier state.");
      }
      open = true;
      opened = System.nanoTime();
    }
  }

  private ReplicaLedger.Place lock(ReplicaLedger ledger) {
    ledger.enter(lane.number);
    return ledger
        .lock(lane.number)
        .filter(found -> found.owner().equals(lane.owner))
        .orElseThrow(Superseded::new);
  }

  private void flush() {
    touched.forEach(TableApplier::flush);
    touched.clear();
    windowRows = 0;
    windowBytes = 0;
  }

  private void commit() {
    if (!open) {
      return;
    }
    flush();
    place.letters().send();
    behindLoad.removeIf(
        target -> {
          boolean past = reached.compareTo(target.followed().settled()) >= 0;
          if (past) {
            target.follow(target.followed().pastLoad());
          }
          return past;
        });
    stored = new ReplicaLedger.Place(lane.owner, next, reached, stored.changes() + changes);
    place.ledger().put(lane.number, stored);
    sink.commit();
    open = false;
    atBoundary = false;
    place.refusals().committed(next);
    lane.gauges.applied.add(changes);
    changes = 0;
    report();
  }

  private void report() {
    lane.gauges.reached(lane.number, ApplyWorker.offset(next), reached, place.letters().count());
    if (!place.refusals().isTroubled()) {
      lane.gauges.recovered(lane.part());
    }
  }

  @Override
  public void close() {
    place.letters().close();
  }
}
