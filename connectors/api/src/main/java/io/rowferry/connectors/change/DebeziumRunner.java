package io.rowferry.connectors.change;

import io.rowferry.connectors.StoreException;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/** Runs Debezium's engine for a store. Only the CDC app provides this service. */
public interface DebeziumRunner {
  LogReader reader(DebeziumSource source, LogStart start);

  /**
   * Delivers the tables' existing rows as {@link LogEvent.Raw} events, and the schema's history.
   *
   * @return Debezium's offset at the snapshot
   */
  Map<String, ?> snapshot(
      LogContext context, Map<String, String> settings, Consumer<LogEvent> events);

  static DebeziumRunner find() {
    return ServiceLoader.load(DebeziumRunner.class)
        .findFirst()
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "This stream needs Debezium, which only the CDC app has. Run it with 'rowferry cdc'."));
  }
}
