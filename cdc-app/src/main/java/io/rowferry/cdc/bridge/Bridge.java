package io.rowferry.cdc.bridge;

import io.debezium.util.ApproximateStructSizeCalculator;
import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.StatementPolicy;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.TaskGroup;
import io.rowferry.cdc.debezium.EnvelopeBuilder;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.change.SourceLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.connect.source.SourceRecord;

/** Reads a source's log into the stream's topics, from the checkpoint in its state topic. */
public final class Bridge {
  /** Its name in the stream's status. */
  public static final String PART = "bridge";

  /** Longer Kafka transactions are faster, and delay their changes for longer. */
  public static final Duration USUAL_TRANSACTION = Duration.ofMillis(200);

  private final StreamTopics topics;
  private final StreamMonitor monitor;
  private final Duration longestTransaction;
  private final Consumer<StoredState.Checkpoint> stored;

  /** {@code stored} is told of each checkpoint once Kafka has it. */
  public Bridge(
      StreamTopics topics,
      StreamMonitor monitor,
      Duration longestTransaction,
      Consumer<StoredState.Checkpoint> stored) {
    this.topics = topics;
    this.monitor = monitor;
    this.longestTransaction = longestTransaction;
    this.stored = stored;
  }

  /** Reads until the context's attempt is cancelled, or something fails. */
  public void run(StreamContext context) {
    Producer<byte[], byte[]> producer = topics.cluster().producer(topics.transactionalId());
    try {
      StoredState state = StoredState.read(topics);
      CapturedTables tables = state.tables();
      if (tables == null) {
        throw LogPosition.lost("the topic " + topics.state() + " is empty");
      }
      SourceLog log = context.log();
      log.establish(tables.names(), state.position()).ifPresent(LogSnapshot::close);
      StoredState.Checkpoint checkpoint = state.checkpoint();
      LogStart start =
          new LogStart(
              tables.names(),
              state.position(),
              checkpoint == null ? List.of() : state.history(),
              checkpoint != null && !checkpoint.beyond().isEmpty());
      LogReader reader = log.reader(start);
      TransactionWriter writer = new TransactionWriter(producer, topics, context.stream().kafka());
      TopicGuard guard =
          new TopicGuard(
              log, new StatementPolicy(context.stream().schemaChanges()), state, writer, monitor);
      ChangePublisher publisher =
          new ChangePublisher(
              context.stream(),
              writer,
              guard,
              state,
              log.hasDdl(),
              monitor,
              longestTransaction,
              committed -> {
                stored.accept(committed);
                reader.confirm(committed.position());
              });
      PublishQueue queue = new PublishQueue();
      TaskGroup.run(
          context,
          List.of(
              own -> {
                try {
                  read(
                      own,
                      reader,
                      start,
                      (bytes, event) -> queue.add(bytes, () -> publisher.publish(event)));
                } catch (StoreException e) {
                  // What came before the failure is still published.
                  queue.add(
                      0,
                      () -> {
                        publisher.commitIfAtBoundary();
                        throw e;
                      });
                  own.attempt().pause(Duration.ofDays(1));
                }
              },
              own -> publish(own, queue, publisher),
              own ->
                  heartbeat(
                      own, reader, altered -> queue.add(0, () -> publisher.notice(altered)))));
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  /** Builds the envelopes on the reader's thread, so that the publisher's only serializes them. */
  private static void read(
      StreamContext context,
      LogReader reader,
      LogStart start,
      BiConsumer<Integer, LogEvent> events) {
    boolean publishes =
        context.stream().kafka().tableTopics() || context.stream().schemaChanges().publish();
    List<String> history = new ArrayList<>(start.history());
    List<EnvelopeBuilder> builder = new ArrayList<>(1);
    try {
      reader.read(
          context,
          event -> {
            if (event instanceof LogEvent.Raw raw && !(raw.event() instanceof SourceRecord)) {
              if (publishes) {
                // A snapshot adds to the history before the first event of the log.
                if (builder.isEmpty()) {
                  builder.add(
                      EnvelopeBuilder.of(context, context.log().debeziumSettings(start), history));
                }
                int bytes = raw.rows().size() == 1 ? raw.rows().get(0).sizeInBytes() : 0;
                builder.get(0).build(raw, record -> events.accept(bytes, new LogEvent.Raw(record)));
              }
              return;
            }
            if (event instanceof LogEvent.History added && builder.isEmpty()) {
              history.add(added.record());
            }
            events.accept(sizeOf(event), event);
          });
    } finally {
      builder.forEach(EnvelopeBuilder::close);
    }
  }

  private static int sizeOf(LogEvent event) {
    if (event instanceof LogEvent.Raw raw) {
      return (int)
          ApproximateStructSizeCalculator.getApproximateRecordSize((SourceRecord) raw.event());
    }
    return event instanceof LogEvent.Entry entry && entry.entry() instanceof LogEntry.Row row
        ? row.sizeInBytes()
        : 0;
  }

  private static void publish(
      StreamContext context, PublishQueue queue, ChangePublisher publisher) {
    while (!context.isCancelled()) {
      queue.runNext();
      publisher.commitIfDue();
    }
  }

  /** This also notices that the source is shutting down, which waits for its readers to leave. */
  private void heartbeat(
      StreamContext context, LogReader reader, Consumer<LogEntry.Altered> noticed) {
    while (true) {
      reader.heartbeat(context, noticed);
      monitor.retained(context.log().retainedBytes());
      context.attempt().pause(Duration.ofSeconds(context.stream().heartbeatSeconds()));
    }
  }
}
