package io.rowferry.connectors.change;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What Debezium's engine must know of a store whose log only Debezium can read. */
public interface DebeziumSource {
  /** The connector's class and its settings. */
  Map<String, String> settings();

  /** The order of the commit that an offset, or an envelope's {@code source}, belongs to. */
  Optional<String> order(Map<String, ?> offset);

  /** Values to store with each offset. */
  default Map<String, String> offsetExtras() {
    return Map.of();
  }

  /** Called at every heartbeat. Throws if the log no longer has every change. */
  default void checkCapture() {}

  /**
   * The entries for a DDL statement. The caller leaves out those of tables that it does not
   * capture.
   *
   * @param layout the statement's table afterwards; it has no columns if the table was dropped
   */
  default List<LogEntry.Change> changesOf(String statement, TableLayout layout) {
    return List.of(new LogEntry.Altered(layout, statement, false));
  }

  /** A value for one of Debezium's lists of patterns, which matches exactly these names. */
  static String exactNames(Stream<?> names) {
    return names
        .map(
            name ->
                name.toString()
                    .codePoints()
                    .mapToObj(
                        point ->
                            Character.isLetterOrDigit(point) || point == '_'
                                ? Character.toString(point)
                                : "\\x{%x}".formatted(point))
                    .collect(joining()))
        .collect(joining(","));
  }
}
