package io.rowferry.cdc.bridge;

import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.cdc.debezium.EnvelopeBuilder;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.KafkaFeed;
import io.rowferry.cdc.kafka.StoredCheckpoint;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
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
 * Writes a log's events to Kafka in transactions. Each transaction includes the checkpoint that it
 * reaches. A large transaction of the source spans several of them. For one thread only.
 */
final class ChangePublisher {
  private static final int PAGE_BYTES = 256 * 1024;
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(30);
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StreamSpec stream;
  private final TransactionWriter writer;
  private final TopicGuard guard;
  private final boolean logHasDdl;
  private final StreamMonitor monitor;
  private final long longestNanos;
  private final Consumer<StoredState.Checkpoint> stored;
  private final Map<String, String> digests;
  private final Map<TableName, TableLayout> layouts = new HashMap<>();
  private final Map<TableName, String> destinations = new HashMap<>();
  private final PublishedCounts counts;
  private final PageWriter page = new PageWriter();
  private final List<String> newHistory = new ArrayList<>();

  private int historySize;
  private LogEvent.@Nullable Boundary boundary;
  private LogEntry.Begin begin = new LogEntry.Begin(LogPosition.START, System.currentTimeMillis());
  private boolean begunInPage;

  /** Whether the ordered topic has changes that no commit entry follows yet. */
  private boolean inTransaction;

  private boolean moved;
  private boolean hasPending;
  private long changes;
  private long oldestMillis;
  private @Nullable Future<RecordMetadata> firstPage;
  private long began;
  private long lastChange;
  private long lastCommit = System.nanoTime() - IDLE_NANOS;

  ChangePublisher(
      StreamSpec stream,
      TransactionWriter writer,
      TopicGuard guard,
      StoredState state,
      boolean logHasDdl,
      StreamMonitor monitor,
      Duration longestTransaction,
      Consumer<StoredState.Checkpoint> stored) {
    this.stream = stream;
    this.writer = writer;
    this.guard = guard;
    this.logHasDdl = logHasDdl;
    this.monitor = monitor;
    this.longestNanos = longestTransaction.toNanos();
    this.stored = stored;
    digests = new HashMap<>(state.shapes());
    StoredState.Checkpoint checkpoint = state.checkpoint();
    counts = new PublishedCounts(checkpoint == null ? Map.of() : checkpoint.beyond());
    if (checkpoint != null) {
      historySize = state.history().size();
      boundary = new LogEvent.Boundary(checkpoint.position(), System.currentTimeMillis());
      inTransaction = !checkpoint.beyond().isEmpty();
    }
  }

  void publish(LogEvent event) {
    if (event instanceof LogEvent.Raw raw && raw.event() instanceof SourceRecord record) {
      envelope(record);
    } else if (event instanceof LogEvent.Raw raw) {
      deadLetter((EnvelopeBuilder.Inexact) raw.event());
    } else if (event instanceof LogEvent.Entry entry
        && entry.entry() instanceof LogEntry.Change change) {
      change(change);
    } else if (event instanceof LogEvent.Entry entry
        && entry.entry() instanceof LogEntry.Begin next) {
      begin = next;
      begunInPage = false;
    } else if (event instanceof LogEvent.Boundary reached) {
      reachBoundary(reached);
    } else if (event instanceof LogEvent.Warning warning) {
      monitor.warn(warning.text());
    } else if (event instanceof LogEvent.History history) {
      newHistory.add(history.record());
    } else if (event instanceof LogEvent.UnloggedChange change) {
      guard.objection(change).ifPresent(this::stop);
    }
  }

  /** Publishes a change of definition that has no position in the log, so that no load hides it. */
  void notice(LogEntry.Altered altered) {
    if (stream.replica() != null) {
      LogEntry.Begin interrupted = begin;
      publish(new LogEvent.Entry(new LogEntry.Begin(LogPosition.END, System.currentTimeMillis())));
      append(altered);
      publish(new LogEvent.Entry(interrupted));
    }
  }

  void commitIfDue() {
    long now = System.nanoTime();
    if (hasPending
        ? now - began >= longestNanos || now - lastChange >= QUIET_NANOS
        : moved && now - lastCommit >= IDLE_NANOS) {
      commit();
    }
  }

  void commitIfAtBoundary() {
    if (hasPending && boundary != null && counts.counts().isEmpty()) {
      commit();
    }
  }

  private void deadLetter(EnvelopeBuilder.Inexact change) {
    String topic = writer.topics().envelopeDeadLetters();
    if (counts.isNew(topic)) {
      markPending();
      writer.deadLetter(change);
      monitor.warn(
          "Debezium's envelopes cannot hold some values of "
              + change.row().table()
              + ". The changes that have them are in "
              + topic
              + ", with the cause.");
    }
  }

  private void envelope(SourceRecord record) {
    boolean definition = record.topic().equals(stream.prefix());
    String topic = definition ? writer.topics().schemaChanges() : record.topic();
    if ((definition ? stream.schemaChanges().publish() : stream.kafka().tableTopics())
        && counts.isNew(topic)) {
      markPending();
      writer.envelope(topic, record);
      changes += boundary == null && !definition ? 1 : 0;
    }
  }

  private void change(LogEntry.Change change) {
    if (change instanceof LogEntry.PartitionSeen) {
      // After a restart, the log reports this at other positions, so it is not counted.
      append(change);
    } else if (counts.isNew(
        destinations.computeIfAbsent(change.table(), table -> "table " + table))) {
      changes += change instanceof LogEntry.Row || change instanceof LogEntry.Truncate ? 1 : 0;
      append(change);
    }
  }

  private void append(LogEntry.Change change) {
    markPending();
    if (!logHasDdl && change instanceof LogEntry.Row row) {
      publishLayout(row.layout());
    } else if (!logHasDdl && change instanceof LogEntry.Altered altered) {
      publishLayout(altered.layout());
    }
    if (stream.replica() == null) {
      stopIfUnlogged(change);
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

  /** A replica's table can be loaded again, but a topic cannot, so the stream stops. */
  private void stopIfUnlogged(LogEntry.Change change) {
    String advice =
        " The topics cannot show that, so the stream stops. Start it over with POST /api/cdc/streams/{name}/reload.";
    String reason =
        change instanceof LogEntry.Stop stop
            ? stop.reason() + advice
            : change instanceof LogEntry.Stale stale
                ? stale.table() + " " + stale.reason() + "." + advice
                : guard.objection(change).orElse(null);
    if (reason != null) {
      if (!(change instanceof LogEntry.PartitionSeen)) {
        counts.retract("table " + change.table());
      }
      stop(reason);
    }
  }

  /** Commits what came before. */
  private void stop(String reason) {
    commit();
    throw StoreException.permanent(reason);
  }

  @SuppressWarnings("ReferenceEquality") // A reader gives the same layout for row after row.
  private void publishLayout(TableLayout layout) {
    if (layouts.put(layout.table(), layout) == layout || !stream.schemaChanges().publish()) {
      return;
    }
    String key = StoredState.SHAPE + layout.table();
    String digest = LayoutRecords.digest(layout);
    String earlier = digests.put(key, digest);
    if (!digest.equals(earlier)) {
      writer.envelope(
          writer.topics().schemaChanges(),
          LayoutRecords.of(layout, earlier == null, begin.millis()));
      writer.state(key, digest);
    }
  }

  private void reachBoundary(LogEvent.Boundary reached) {
    boundary = reached;
    moved = true;
    counts.passBoundary();
    if (inTransaction && counts.counts().isEmpty()) {
      addCommit(reached);
    }
    if (!newHistory.isEmpty()) {
      markPending();
      newHistory.forEach(record -> writer.state(StoredState.historyKey(historySize++), record));
      newHistory.clear();
    }
  }

  private void addCommit(LogEvent.Boundary reached) {
    page.add(new LogEntry.Commit(reached.position().order(), reached.millis()));
    inTransaction = false;
    begunInPage = false;
  }

  private void markPending() {
    lastChange = System.nanoTime();
    if (!hasPending) {
      hasPending = true;
      began = lastChange;
      oldestMillis = boundary == null ? System.currentTimeMillis() : begin.millis();
    }
  }

  private void sendPage() {
    Future<RecordMetadata> sent = writer.page(page.take());
    firstPage = firstPage == null ? sent : firstPage;
    begunInPage = false;
  }

  private void commit() {
    LogEvent.Boundary reached = boundary;
    StoredState.Checkpoint checkpoint =
        reached == null ? null : new StoredState.Checkpoint(reached.position(), counts.counts());
    if (reached != null && stream.replica() != null) {
      if (!inTransaction) {
        addCommit(reached);
      }
      if (page.sizeInBytes() > 0) {
        sendPage();
      }
    }
    if (checkpoint != null) {
      writer.state(StoredState.CHECKPOINT, StoredCheckpoint.of(checkpoint));
    }
    if (checkpoint != null || writer.isOpen()) {
      writer.commit();
    }
    measure();
    lastCommit = System.nanoTime();
    moved = false;
    hasPending = false;
    if (checkpoint != null) {
      stored.accept(checkpoint);
    }
  }

  private void measure() {
    Future<RecordMetadata> first = firstPage;
    if (first != null && changes > 0) {
      monitor.pending(KafkaFeed.firstEntry(KafkaCluster.call(first::get).offset()), oldestMillis);
    }
    monitor.recovered(Bridge.PART);
    monitor.published.add(changes);
    monitor.readingLag(changes > 0 ? System.currentTimeMillis() - oldestMillis : 0);
    changes = 0;
    firstPage = null;
  }
}
