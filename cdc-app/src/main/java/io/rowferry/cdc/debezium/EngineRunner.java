package io.rowferry.cdc.debezium;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.DebeziumRunner;
import io.rowferry.connectors.change.DebeziumSource;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogStart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives the stores' modules the use of Debezium's engine. */
public final class EngineRunner implements DebeziumRunner {
  @Override
  public LogReader reader(DebeziumSource source, LogStart start) {
    return new LogReader() {
      @Override
      public void read(LogContext context, Consumer<LogEvent> events) {
        LogPosition stored = start.position();
        EnvelopeDecoder decoder = new EnvelopeDecoder(source, start.tables(), events);
        (stored == null
                ? new EmbeddedEngine(Map.of(), List.of())
                : new EmbeddedEngine(stored.offset(), start.history()))
            .run(
                context,
                EnvelopeDecoder.settings(source.settings(), start.tables()),
                events,
                decoder::decode);
      }

      @Override
      public void heartbeat(LogContext context, Consumer<LogEntry.Altered> noticed) {
        source.checkCapture();
      }
    };
  }

  /** Debezium sends a heartbeat when its snapshot has ended, before any change. */
  @Override
  public Map<String, ?> snapshot(
      LogContext context, Map<String, String> settings, Consumer<LogEvent> events) {
    EmbeddedEngine engine = new EmbeddedEngine(Map.of(), List.of());
    AtomicReference<@Nullable Map<String, ?>> offset = new AtomicReference<>();
    engine.run(
        context,
        settings,
        events,
        record -> {
          if (!record.topic().startsWith("__debezium-heartbeat")) {
            events.accept(new LogEvent.Raw(record));
          } else if (!EnvelopeDecoder.inSnapshot(record.sourceOffset())) {
            offset.set(record.sourceOffset());
            engine.finish();
          }
        });
    return Optional.ofNullable(offset.get())
        .orElseThrow(() -> StoreException.retryable("The stream has stopped."));
  }
}
