package io.rowferry.cdc.kafka;

import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StoredLogPosition;
import io.rowferry.activities.stream.StoredTableList;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.activities.stream.TaskGroup;
import io.rowferry.activities.stream.apply.ChangeFeed;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.WorkerPosition;
import io.rowferry.activities.stream.lifecycle.TransportSession;
import io.rowferry.cdc.bridge.Bridge;
import io.rowferry.cdc.bridge.TopicGuard;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Keeps a stream's state in its state topic, and runs the bridge from the log to the topics. */
final class KafkaSession implements TransportSession {
  private final StreamContext context;
  private final StreamTopics topics;
  private final StreamMonitor monitor;
  private final String generation;
  private final Producer<byte[], byte[]> producer;
  private final StoredState state;

  /** Where the ordered topic ended before this session published anything. */
  private final long end;

  KafkaSession(StreamContext context, StreamTopics topics, StreamMonitor monitor) {
    this.context = context;
    this.topics = topics;
    this.monitor = monitor;
    generation = topics.ensureOwn();
    // This fences any earlier instance, which would publish without the tables that join now.
    producer = topics.cluster().producer(topics.transactionalId());
    try (TopicReader ordered = topics.cluster().reader(topics.ordered())) {
      state = StoredState.read(topics);
      end = ordered.end();
      refuseDeletedTopics();
    } catch (RuntimeException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
  }

  @Override
  public @Nullable CapturedTables storedTables() {
    return state.tables();
  }

  @Override
  public String generation() {
    return generation;
  }

  @Override
  public long firstEntry() {
    return KafkaFeed.firstEntry(end);
  }

  @Override
  public Optional<LogSnapshot> establish(CapturedTables tables) {
    SourceLog log = context.log();
    if (context.stream().replica() == null) {
      storeDefinitions(log, tables.names());
    }
    CapturedTables before = state.tables();
    LogPosition position = state.position();
    if (before != null && position != null && context.stream().replica() == null) {
      TopicGuard.checkJoining(context, monitor, before.names(), tables.names(), position);
    } else if (before != null && context.stream().kafka().tableTopics()) {
      tables.names().stream()
          .filter(table -> !before.names().contains(table))
          .forEach(
              table ->
                  monitor.warn(
                      table
                          + " has joined the stream. Its earlier rows are in the replica, but not in its topic."));
    }
    store(StoredState.TABLES, StoredTableList.of(tables));
    Optional<LogSnapshot> origin = log.establish(tables.names(), state.position());
    try {
      origin.ifPresent(
          snapshot ->
              store(
                  StoredState.CHECKPOINT,
                  new StoredCheckpoint(
                      new StoredLogPosition(snapshot.from().apply(tables.names().get(0)), Map.of()),
                      Map.of())));
    } catch (RuntimeException e) {
      origin.ifPresent(LogSnapshot::close);
      throw e;
    }
    // The bridge has a producer of its own.
    close();
    return origin;
  }

  @Override
  public void run(StreamContext parent, Runnable positionStored) {
    Bridge bridge =
        new Bridge(topics, monitor, Bridge.USUAL_TRANSACTION, checkpoint -> positionStored.run());
    List<Consumer<StreamContext>> tasks = new ArrayList<>();
    tasks.add(own -> monitor.retrying(Bridge.PART, own, () -> bridge.run(own)));
    if (parent.stream().replica() != null) {
      tasks.add(new OrderedTopicTrimmer(topics, monitor)::run);
    }
    TaskGroup.run(parent, tasks);
  }

  @Override
  public ChangeFeed open(ReplicaLedger ledger, int worker, int workers, WorkerPosition from) {
    return new KafkaFeed(topics, from.next());
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void refuseDeletedTopics() {
    CapturedTables before = state.tables();
    if (before != null && !before.generation().equals(generation)) {
      throw LogPosition.lost("the topic " + topics.ordered() + " was deleted");
    }
    if (before == null && end > 0) {
      throw LogPosition.lost("the topic " + topics.state() + " was deleted");
    }
    // Where there is a replica, its ledger shows more exactly whether the stream has run before.
    if (before == null && context.stream().replica() == null && monitor.hasRunBefore()) {
      throw LogPosition.lost("Kafka does not have its state in the topic " + topics.state());
    }
  }

  /** Stores what the catalog has for a joining table before its log is kept, to miss no change. */
  private void storeDefinitions(SourceLog log, List<TableName> tables) {
    CapturedTables before = state.tables();
    Set<TableName> published =
        Set.copyOf(before == null || state.checkpoint() == null ? List.of() : before.names());
    Map<String, StreamRecord> records = new HashMap<>();
    log.partitions(tables)
        .forEach(
            (table, partitions) -> {
              String key = StoredState.partitionsKey(table);
              if (!published.contains(table) || !state.partitions().containsKey(key)) {
                records.put(key, StoredPartitioning.of(partitions));
              }
            });
    List<TableName> unknown =
        tables.stream()
            .filter(
                table ->
                    !published.contains(table)
                        || !state.versions().containsKey(StoredState.versionsKey(table)))
            .toList();
    log.valueVersions(unknown)
        .forEach(
            (table, versions) ->
                records.put(StoredState.versionsKey(table), StoredValueVersions.of(versions)));
    if (!records.isEmpty()) {
      store(records);
    }
  }

  private void store(String key, StreamRecord value) {
    store(Map.of(key, value));
  }

  private void store(Map<String, StreamRecord> records) {
    KafkaCluster.run(
        () -> {
          producer.beginTransaction();
          records.forEach(
              (key, value) -> {
                var unused =
                    producer.send(StoredState.record(topics, key, ChangeJson.write(value)));
              });
          producer.commitTransaction();
        });
  }
}
