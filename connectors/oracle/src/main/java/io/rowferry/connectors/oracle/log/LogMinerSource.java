package io.rowferry.connectors.oracle.log;

import io.rowferry.connectors.change.DebeziumSource;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Interprets the offsets and the DDL of Debezium's Oracle connector. */
public record LogMinerSource(Map<String, String> settings, List<TableName> tables)
    implements DebeziumSource {
  /**
   * An offset's commit numbers are {@code scn:thread:transactions}, one for each thread of redo.
   */
  @Override
  public Optional<String> order(Map<String, ?> offset) {
    return Stream.of(offset.get("commit_scn"), offset.get("scn"))
        .filter(Objects::nonNull)
        .flatMap(numbers -> Stream.of(numbers.toString().split(",", -1)))
        .map(number -> number.replaceFirst(":.*", ""))
        .filter(number -> number.matches("\\d+"))
        .map(number -> LogPosition.order(0, Long.parseLong(number)))
        .max(Comparator.naturalOrder());
  }

  @Override
  public List<LogEntry.Change> changesOf(String statement, TableLayout layout) {
    List<LogEntry.Change> changes = new ArrayList<>();
    tables.stream()
        .filter(other -> OracleStatements.exchangesWith(statement, other))
        .forEach(
            other ->
                changes.add(
                    new LogEntry.Stale(
                        other, "was exchanged with a partition of " + layout.table())));
    changes.add(
        new LogEntry.Altered(
            layout,
            statement,
            OracleStatements.movesRows(statement),
            OracleStatements.renamed(statement)));
    return changes;
  }
}
