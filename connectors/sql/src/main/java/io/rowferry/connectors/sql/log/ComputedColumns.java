package io.rowferry.connectors.sql.log;

import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.DebeziumSource;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;

/**
 * Neither SQL Server's change tables nor Oracle's redo log has the value of a computed column. It
 * is left out of the envelopes, where it would be NULL, and a replica must compute it for itself.
 */
public final class ComputedColumns {
  private ComputedColumns() {}

  /** Debezium's settings that leave these columns out. */
  public static Map<String, String> excluding(Map<TableName, List<String>> computed) {
    String patterns =
        DebeziumSource.exactNames(
            computed.entrySet().stream()
                .flatMap(
                    table ->
                        table.getValue().stream().map(column -> table.getKey() + "." + column)));
    return patterns.isEmpty() ? Map.of() : Map.of("column.exclude.list", patterns);
  }

  public static void check(
      LogContext context, Table table, List<String> computed, CheckFindings findings) {
    boolean replicated = context.logOptions().hasReplica();
    check(table, computed, replicated, replicated && context.isSameEngine(), findings);
  }

  /** {@code sameEngine} says that the replica can be given a column's own expression. */
  public static void check(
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
