package io.rowferry.cdc.log;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * One run of a Debezium connector, and what turns its reading into entries. Debezium's envelopes
 * lose some values, so where it can a tap takes them from the log's own bytes as they pass.
 */
public interface Tap {
  /** The connector's class and its own settings. */
  Map<String, String> settings();

  /** What one of Debezium's records comes to. */
  default void interpret(SourceRecord record, Consumer<Event> events) {
    events.accept(new Event.Envelope(record));
  }

  /** Called at every heartbeat. Throws if the reading has broken down. */
  default void beat(Consumer<LogEntry.Altered> noticed) {}

  /** All before this position is in Kafka for good. */
  default void confirm(LogPosition position) {}

  /** Whether Debezium has records of its own for changes of a table's definition. */
  default boolean reportsSchemaChanges() {
    return true;
  }

  /**
   * Whether it sees the log's bytes, and says with each boundary what the schema's history gained.
   */
  default boolean isInline() {
    return false;
  }

  /** A list of patterns in Debezium's settings that each match one name. */
  static String exactly(Stream<String> names) {
    return names
        .map(
            name ->
                name.codePoints()
                    .mapToObj(
                        point ->
                            Character.isLetterOrDigit(point) || point == '_'
                                ? Character.toString(point)
                                : "\\x{%x}".formatted(point))
                    .collect(joining()))
        .collect(joining(","));
  }
}
