package io.rowferry.cdc.envelope;

import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;

/**
 * Neither SQL Server's change tables nor Oracle's redo log has the value of a computed column. It
 * is left out of the envelopes, where it would be NULL, and a replica must compute it for itself.
 */
final class ComputedColumns {
  private ComputedColumns() {}

  /** Debezium's settings that leave these columns out. */
  static Map<String, String> excluding(Map<TableName, List<String>> computed) {
    String patterns =
        Tap.exactly(
            computed.entrySet().stream()
                .flatMap(
                    table ->
                        table.getValue().stream().map(column -> table.getKey() + "." + column)));
    return patterns.isEmpty() ? Map.of() : Map.of("column.exclude.list", patterns);
  }

  static void check(
      StreamContext site, Table table, List<String> computed, CheckFindings findings) {
    boolean replicated = site.stream().replica() != null;
    check(table, computed, replicated, replicated && site.hasLikeEngines(), findings);
  }

  /** {@code sameEngine} says that the replica can be given a column's own expression. */
  static void check(
      Table table,
      List<String> computed,
      boolean replicated,
      boolean sameEngine,
      CheckFindings findings) {
    for (String name : computed) {
      String problem =
          "The source's log has no value for " + table.name() + "." + name + ", which is computed.";
      if (!replicated) {
        findings.warning(problem, "Have the topic's consumers compute it.");
      } else if (!sameEngine || table.column(name).orElseThrow().definition() == null) {
        findings.problem(
            problem, "Make it an ordinary column, or leave the table out with source.exclude.");
      }
    }
  }
}
