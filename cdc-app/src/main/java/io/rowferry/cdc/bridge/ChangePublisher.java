package io.rowferry.cdc.bridge;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.KafkaFeed;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.PageWriter;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.stream.StreamSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts a reading's events into Kafka transactions, each with the checkpoint that it brings the
 * stream to. A source's transaction may span several, so its size is bounded by nothing here.
 */
final class ChangePublisher {
  private static final int PAGE_BYTES = 256 * 1024;
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(30);
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StreamSpec stream;
  private final Outbox outbox;
  private final PartitionGuard partitions;
  private final Tap tap;
  private final StreamMonitor gauges;
  private final long longestNanos;
  private final Consumer<StoredState.Checkpoint> stored;
  private final Map<String, String> digests;
  private final Map<TableName, TableLayout> shapes = new HashMap<>();
  private final Map<TableName, String> destinations = new HashMap<>();
  private final PublishedCounts tally;
  private final PageWriter page = new PageWriter();
  private final List<String> learnt = new ArrayList<>();

  private int history;
  private Event.@Nullable Boundary boundary;
  private LogEntry.Begin begin = new LogEntry.Begin(LogPosition.START, System.currentTimeMillis());
  private boolean begunInPage;

  /** Whether the ordered topic has changes that no commit entry follows yet. */
  private boolean inTransaction;

  private boolean moved;
  private boolean holdsChanges;
  private long changes;
  private long oldestMillis;
  private @Nullable Future<RecordMetadata> firstPage;
  private long began;
  private long lastChange;
  private long lastCommit = System.nanoTime() - IDLE_NANOS;
  private long lastConfirmed = lastCommit;
  private @Nullable RuntimeException failure;

  ChangePublisher(
      StreamSpec stream,
      Outbox outbox,
      PartitionGuard partitions,
      StoredState state,
      Tap tap,
      StreamMonitor gauges,
      Duration longestTransaction,
      Consumer<StoredState.Checkpoint> stored) {
    this.stream = stream;
    this.outbox = outbox;
    this.partitions = partitions;
    this.tap = tap;
    this.gauges = gauges;
    this.longestNanos = longestTransaction.toNanos();
    this.stored = stored;
    digests = new HashMap<>(state.shapes());
    StoredState.Checkpoint checkpoint = state.checkpoint();
    tally = new PublishedCounts(checkpoint == null ? Map.of() : checkpoint.beyond());
    if (checkpoint != null) {
      history = state.history().size();
      boundary = new Event.Boundary(checkpoint.position(), System.currentTimeMillis());
      inTransaction = !checkpoint.beyond().isEmpty();
    }
  }

  synchronized void publish(List<Event> events) {
    guarded(() -> events.forEach(this::publish));
    commitIfDue();
  }

  /**
   * A change of definition that was seen beside the log. It has no place in it, so no load hides
   * it.
   */
  synchronized void notice(LogEntry.Altered altered) {
    guarded(
        () -> {
          LogEntry.Begin interrupted = begin;
          publish(
              new Event.Logged(new LogEntry.Begin(LogPosition.END, System.currentTimeMillis())));
          if (stream.replica() != null) {
            append(altered);
          }
          publish(new Event.Logged(interrupted));
        });
  }

  synchronized void commitIfDue() {
    long now = System.nanoTime();
    boolean due =
        holdsChanges
            ? now - began >= longestNanos || now - lastChange >= QUIET_NANOS
            : moved && now - lastCommit >= IDLE_NANOS;
    guarded(
        () -> {
          if (due) {
            commit();
          }
        });
  }

  /** What a failure has cut short must never be committed. */
  private void guarded(Runnable work) {
    if (failure != null) {
      throw failure;
    }
    try {
      work.run();
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  private void publish(Event event) {
    if (event instanceof Event.Envelope envelope) {
      envelope(envelope.record());
    } else if (event instanceof Event.Logged logged
        && logged.entry() instanceof LogEntry.Change change) {
      change(change);
    } else if (event instanceof Event.Logged logged
        && logged.entry() instanceof LogEntry.Begin next) {
      begin = next;
      begunInPage = false;
    } else if (event instanceof Event.Boundary reached) {
      pass(reached);
    } else if (event instanceof Event.Warning warning) {
      gauges.warn(warning.text());
    } else if (event instanceof Event.Learnt record) {
      learnt.add(record.history());
    } else if (event instanceof Event.Unspelt unspelt
        && tally.isNew(outbox.topics().envelopeDeadLetters())) {
      touch();
      outbox.unspelt(unspelt);
      gauges.warn(
          "Debezium's envelopes cannot hold some values of "
              + unspelt.row().table()
              + ". The changes that have them are in "
              + outbox.topics().envelopeDeadLetters()
              + ", with the cause.");
    }
  }

  private void envelope(SourceRecord record) {
    boolean definition = record.topic().equals(stream.prefix());
    String topic = definition ? outbox.topics().schemaChanges() : record.topic();
    if ((definition ? stream.schemaChanges().publish() : stream.kafka().tableTopics())
        && tally.isNew(topic)) {
      touch();
      outbox.envelope(topic, record);
      changes += boundary == null && !definition ? 1 : 0;
    }
  }

  private void change(LogEntry.Change change) {
    if (change instanceof LogEntry.PartitionSeen) {
      // Another reading of the log says this at other places, so it is not counted.
      append(change);
    } else if (tally.isNew(
        destinations.computeIfAbsent(change.table(), table -> "table " + table))) {
      changes += change instanceof LogEntry.Row || change instanceof LogEntry.Truncate ? 1 : 0;
      append(change);
    }
  }

  private void append(LogEntry.Change change) {
    touch();
    if (!tap.reportsSchemaChanges() && change instanceof LogEntry.Row row) {
      report(row.shape());
    } else if (!tap.reportsSchemaChanges() && change instanceof LogEntry.Altered altered) {
      report(altered.shape());
    }
    if (stream.replica() == null) {
      stopIfMissed(change);
      return;
    }
    if (!begunInPage) {
      page.add(begin);
      begunInPage = true;
    }
    page.add(change);
    inTransaction = true;
    if (page.sizeInBytes() >= PAGE_BYTES) {
      sendPage();
    }
  }

  /** A topic cannot be loaded again as a replica's table can. What came before is committed. */
  private void stopIfMissed(LogEntry.Change change) {
    String advice =
        " The topics cannot show that, so the stream stops. Start it over with POST /api/cdc/streams/{name}/reload.";
    String reason =
        change instanceof LogEntry.Stop stop
            ? stop.reason() + advice
            : change instanceof LogEntry.Stale stale
                ? stale.table() + " " + stale.reason() + "." + advice
                : partitions.objection(change).orElse(null);
    if (reason != null) {
      if (!(change instanceof LogEntry.PartitionSeen)) {
        tally.retract("table " + change.table());
      }
      commit();
      throw StoreException.permanent(reason);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A tap gives the same shape for row after row.
  private void report(TableLayout shape) {
    if (shapes.put(shape.table(), shape) == shape || !stream.schemaChanges().publish()) {
      return;
    }
    String key = StoredState.SHAPE + shape.table();
    String digest = LedgerText.digest(shape.toString());
    String earlier = digests.put(key, digest);
    if (!digest.equals(earlier)) {
      outbox.envelope(
          outbox.topics().schemaChanges(), ShapeRecords.of(shape, earlier == null, begin.millis()));
      outbox.state(key, digest);
    }
  }

  private void pass(Event.Boundary reached) {
    boundary = reached;
    moved = true;
    tally.passBoundary();
    if (inTransaction && tally.counts().isEmpty()) {
      addCommit(reached);
    }
    if (!learnt.isEmpty()) {
      touch();
      learnt.forEach(record -> outbox.state(StoredState.historyKey(history++), record));
      learnt.clear();
    }
  }

  private void addCommit(Event.Boundary reached) {
    page.add(new LogEntry.Commit(reached.position().order(), reached.millis()));
    inTransaction = false;
    begunInPage = false;
  }

  private void touch() {
    lastChange = System.nanoTime();
    if (!holdsChanges) {
      holdsChanges = true;
      began = lastChange;
      oldestMillis = boundary == null ? System.currentTimeMillis() : begin.millis();
    }
  }

  private void sendPage() {
    Future<RecordMetadata> sent = outbox.page(page.take());
    firstPage = firstPage == null ? sent : firstPage;
    begunInPage = false;
  }

  private void commit() {
    Event.Boundary reached = boundary;
    StoredState.Checkpoint checkpoint =
        reached == null ? null : new StoredState.Checkpoint(reached.position(), tally.counts());
    if (reached != null && stream.replica() != null) {
      if (!inTransaction) {
        addCommit(reached);
      }
      if (page.sizeInBytes() > 0) {
        sendPage();
      }
    }
    if (checkpoint != null) {
      outbox.state(StoredState.CHECKPOINT, checkpoint);
    }
    if (checkpoint != null || outbox.isOpen()) {
      outbox.commit();
    }
    measure();
    lastCommit = System.nanoTime();
    moved = false;
    holdsChanges = false;
    if (checkpoint != null) {
      stored.accept(checkpoint);
      if (lastCommit - lastConfirmed >= IDLE_NANOS) {
        lastConfirmed = lastCommit;
        tap.confirm(checkpoint.position());
      }
    }
  }

  private void measure() {
    Future<RecordMetadata> first = firstPage;
    if (first != null && changes > 0) {
      gauges.pending(KafkaFeed.firstEntry(KafkaCluster.call(first::get).offset()), oldestMillis);
    }
    gauges.recovered(Bridge.PART);
    gauges.published.add(changes);
    gauges.readingLag(changes > 0 ? System.currentTimeMillis() - oldestMillis : 0);
    changes = 0;
    firstPage = null;
  }
}
