package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogOptions;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Debezium's engine. The caller stores the offsets and the schema's history. */
final class EmbeddedEngine {
  private static final Logger log = LoggerFactory.getLogger(EmbeddedEngine.class);
  private static final Duration LONGEST_CLOSING = Duration.ofSeconds(10);

  /** Debezium creates its stores from their class names, so they find their run by a setting. */
  private static final Map<String, EmbeddedEngine> RUNNING = new ConcurrentHashMap<>();

  private static final String RUN_ID = "schema.history.internal.rowferry.run";

  final Map<String, Object> startOffset;
  final List<String> storedHistory;
  final Queue<String> newHistory = new ConcurrentLinkedQueue<>();

  /** Empty if the run was finished or cancelled, and otherwise its failure. */
  private final CompletableFuture<Optional<Throwable>> end = new CompletableFuture<>();

  EmbeddedEngine(Map<String, Object> startOffset, List<String> storedHistory) {
    this.startOffset = startOffset;
    this.storedHistory = storedHistory;
  }

  static EmbeddedEngine of(Function<String, ? extends @Nullable Object> settings) {
    return requireNonNull(
        RUNNING.get(String.valueOf(settings.apply(RUN_ID))), "The stream has stopped.");
  }

  /** The settings that shape the envelopes, with or without an engine. */
  static Map<String, String> settings(LogOptions options, Map<String, String> storeSettings) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "name", options.stream(),
                "topic.prefix", options.prefix(),
                // A run's metrics must not wait for the names that a hung run still holds.
                "custom.metric.tags", "run=" + UUID.randomUUID(),
                "skipped.operations", "none",
                "extended.headers.enabled", "false",
                "event.converting.failure.handling.mode", "fail",
                "poll.interval.ms", "20"));
    settings.putAll(storeSettings);
    settings.putAll(options.debezium());
    return settings;
  }

  /**
   * Runs until {@link #finish} is called or the context is cancelled. The consumers are called on
   * the engine's thread.
   */
  void run(
      LogContext context,
      Map<String, String> storeSettings,
      Consumer<LogEvent> history,
      Consumer<SourceRecord> records) {
    String id = UUID.randomUUID().toString();
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            RUN_ID,
            id,
            "offset.storage",
            StartOffsetStore.class.getName(),
            "schema.history.internal",
            StoredSchemaHistory.class.getName(),
            "snapshot.mode",
            startOffset.isEmpty() && context.logOptions().snapshot() ? "initial" : "no_data",
            "heartbeat.interval.ms",
            "1000",
            // A restart by the engine itself would go back to the start offset.
            "errors.max.retries",
            "0",
            "record.processing.threads",
            "1",
            "record.processing.shutdown.timeout.ms",
            "100",
            "max.queue.size.in.bytes",
            String.valueOf(32 << 20)));
    settings.putAll(settings(context.logOptions(), storeSettings));
    DebeziumEngine<?> engine =
        DebeziumEngine.create(Connect.class)
            .using(settings)
            .using(
                (succeeded, message, error) ->
                    end.complete(Optional.of(requireNonNullElse(error, new EOFException(message)))))
            .notifying(
                (batch, committer) ->
                    batch.forEach(change -> deliver(change.value(), history, records)))
            .build();
    RUNNING.put(id, this);
    Thread thread = daemon(engine, "debezium-" + context.logOptions().stream());
    try {
      context
          .stoppable(this::finish, end::join)
          .ifPresent(
              failure -> {
                throw DebeziumErrors.classify(failure);
              });
    } finally {
      finish();
      Uninterruptibles.joinUninterruptibly(
          daemon(() -> close(engine, thread, id), thread.getName() + "-closer"), LONGEST_CLOSING);
    }
  }

  /** No record is delivered after this. */
  void finish() {
    end.complete(Optional.empty());
  }

  private void deliver(
      SourceRecord record, Consumer<LogEvent> history, Consumer<SourceRecord> records) {
    try {
      if (!end.isDone()) {
        for (String added = newHistory.poll(); added != null; added = newHistory.poll()) {
          history.accept(new LogEvent.History(added));
        }
        records.accept(record);
      }
    } catch (RuntimeException e) {
      end.complete(Optional.of(e));
    }
  }

  /** An engine refuses to close while it is starting or stopping. */
  private static void close(DebeziumEngine<?> engine, Thread thread, String id) {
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

  private static Thread daemon(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
