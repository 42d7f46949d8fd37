package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.RowSkipping;
import io.rowferry.workflows.run.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * Counts the input rows that the source's reader skipped, with one ledger record for each chunk.
 */
public record SkippedRows(SinkSession sink, String runId) {
  private static final String KIND = "skipped";

  public void record(int chunk, long rows) {
    if (rows > 0) {
      sink.records()
          .put(new LedgerStorage.Key(runId, KIND, LedgerText.name(chunk)), Long.toString(rows));
    }
  }

  /** Returns a warning for each table with skipped rows. */
  public List<String> warnings(List<TablePlan> tables, RowSkipping source) {
    TreeMap<Integer, Long> byChunk = new TreeMap<>();
    sink.records()
        .list(runId, KIND)
        .forEach((chunk, rows) -> byChunk.put(Integer.valueOf(chunk), Long.valueOf(rows)));
    List<String> warnings = new ArrayList<>();
    for (TablePlan table : tables) {
      int first = table.firstChunk();
      long rows =
          byChunk.subMap(first, first + table.rows().chunks()).values().stream()
              .mapToLong(Long::longValue)
              .sum();
      if (rows > 0) {
        warnings.add(Severity.DATA.warning(source.skippedRowsWarning(table.source(), rows)));
      }
    }
    return warnings;
  }
}
