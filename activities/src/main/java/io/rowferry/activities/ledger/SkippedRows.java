package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.Records;
import io.rowferry.connectors.sink.SinkSession;
import java.util.List;

/** Counts the empty rows that a run has passed over in files, with a record for each chunk. */
public record SkippedRows(SinkSession sink, String runId) {
  private static final String KIND = "skipped";

  public void record(int chunk, long rows) {
    if (rows > 0) {
      sink.records().put(new Records.Key(runId, KIND, LedgerText.name(chunk)), Long.toString(rows));
    }
  }

  /** What the result says about them. */
  public List<String> warnings(TablePlan table) {
    int first = table.firstChunk();
    long rows =
        sink
            .records()
            .range(
                runId, KIND, LedgerText.name(first), LedgerText.name(first + table.rows().chunks()))
            .values()
            .stream()
            .mapToLong(Long::parseLong)
            .sum();
    return rows == 0
        ? List.of()
        : List.of(
            "Skipped %d row(s) of %s that had only delimiters. The parameter format.ignoreEmptyLines=false loads them as NULLs."
                .formatted(rows, table.source()));
  }
}
