package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import io.debezium.config.Configuration;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.workflows.stream.StreamSpec;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Debezium engine, whose position and history of the schema are handed to it. */
public final class Feed implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Feed.class);
  private static final Duration LONGEST_CLOSING = Duration.ofSeconds(10);

  /** Debezium makes its parts from their classes' names, so they find their feed by a setting. */
  private static final Map<String, Feed> RUNNING = new ConcurrentHashMap<>();

  private static final String SETTING = "schema.history.internal.rowferry.feed";

  final Outlet outlet;
  final Tap tap;
  final Map<String, Object> offset;
  final List<String> history;
  private final boolean snapshots;

  private final String id = UUID.randomUUID().toString();
  private final DebeziumEngine<?> engine;
  private final Thread thread;

  /**
   * Starts reading.
   *
   * @param start null to let Debezium find its start
   * @param batches called on the engine's thread
   */
  public Feed(
      StreamSpec stream,
      Tap tap,
      Outlet outlet,
      @Nullable LogPosition start,
      List<String> history,
      Consumer<List<Event>> batches) {
    this.tap = tap;
    this.outlet = outlet;
    this.offset = start == null ? Map.of() : start.offset();
    this.history = start == null ? List.of() : history;
    this.snapshots = start == null && stream.kafka().snapshot();
    engine =
        DebeziumEngine.create(Connect.class)
            .using(settings(stream))
            .using(
                (succeeded, message, error) ->
                    outlet.fail(requireNonNullElse(error, new EOFException(message))))
            .notifying((records, committer) -> hand(records, batches))
            .build();
    RUNNING.put(id, this);
    thread = new Thread(engine, "debezium-" + stream.name());
    thread.setDaemon(true);
    thread.start();
  }

  static Feed of(Function<String, ? extends @Nullable Object> settings) {
    return requireNonNull(
        RUNNING.get(String.valueOf(settings.apply(SETTING))), "The stream has stopped.");
  }

  /** The tap of the feed that a connector's task with these settings belongs to. */
  public static <T extends Tap> T tapOf(Configuration settings, Class<T> type) {
    return type.cast(of(settings::getString).tap);
  }

  /**
   * Debezium chooses some of its parts by the connector's class, so a task must see the usual one.
   */
  public static List<Map<String, String>> asOf(
      Class<?> connector, List<Map<String, String>> tasks) {
    return tasks.stream()
        .<Map<String, String>>map(
            task -> {
              Map<String, String> settings = new HashMap<>(task);
              settings.put("connector.class", connector.getName());
              return settings;
            })
        .toList();
  }

  public void throwIfFailed() {
    outlet
        .failure()
        .ifPresent(
            failure -> {
              throw FeedErrors.classify(failure);
            });
  }

  @Override
  public void close() {
    outlet.fail(new EOFException("The stream has stopped."));
    Thread closer = new Thread(this::stopEngine, thread.getName() + "-closer");
    closer.setDaemon(true);
    closer.start();
    Uninterruptibles.joinUninterruptibly(closer, LONGEST_CLOSING);
  }

  /** An engine refuses to close while it is starting or stopping. */
  private void stopEngine() {
    while (thread.isAlive()) {
      try {
        engine.close();
      } catch (IllegalStateException | IOException busy) {
        log.debug("The engine cannot close yet", busy);
      }
      Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(100));
    }
    RUNNING.remove(id);
  }

  private void hand(
      List<? extends ChangeEvent<SourceRecord, SourceRecord>> records,
      Consumer<List<Event>> batches) {
    if (outlet.failure().isPresent()) {
      return;
    }
    try {
      List<Event> events = tap.isInline() ? new ArrayList<>(records.size()) : outlet.takeLearnt();
      for (ChangeEvent<SourceRecord, SourceRecord> change : records) {
        SourceRecord record = change.value();
        if (record.value() instanceof Event own) {
          events.add(own);
          outlet.taken(own);
        } else {
          tap.interpret(record, events::add);
        }
      }
      batches.accept(events);
    } catch (RuntimeException e) {
      outlet.fail(e);
    }
  }

  private Properties settings(StreamSpec stream) {
    Properties settings = new Properties();
    settings.putAll(
        Map.ofEntries(
            Map.entry(SETTING, id),
            Map.entry("name", stream.name()),
            Map.entry("topic.prefix", stream.prefix()),
            // A run's metrics must not wait for the names that a hung one still holds.
            Map.entry("custom.metric.tags", "run=" + id),
            Map.entry("offset.storage", HandedOffset.class.getName()),
            Map.entry("schema.history.internal", HandedHistory.class.getName()),
            Map.entry("snapshot.mode", snapshots ? "initial" : "no_data"),
            Map.entry("skipped.operations", "none"),
            Map.entry("extended.headers.enabled", "false"),
            Map.entry("event.converting.failure.handling.mode", "fail"),
            // A restart of its own would go back to the offset that it was handed.
            Map.entry("errors.max.retries", "0"),
            Map.entry("poll.interval.ms", "20"),
            Map.entry("record.processing.threads", "1"),
            Map.entry("record.processing.shutdown.timeout.ms", "100")));
    if (!tap.isInline() || snapshots) {
      settings.put("max.queue.size.in.bytes", String.valueOf(32 << 20));
    }
    settings.putAll(tap.settings());
    settings.putAll(stream.debezium());
    return settings;
  }
}
