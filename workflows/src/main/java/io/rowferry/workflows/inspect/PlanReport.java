package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Mode;
import java.util.List;

/** What a job would do, for people to read. */
public record PlanReport(
    List<TableReport> tables, int window, boolean oneSnapshot, List<String> warnings) {

  /**
   * One table's plan.
   *
   * @param split how the rows are divided into chunks
   * @param passThrough whether the bytes are copied without being decoded
   * @param statements the SQL that creates or extends the sink table, and that runs after the load
   * @param load how the rows are loaded, and what happens to the table's existing rows
   */
  public record TableReport(
      String source,
      String sink,
      Mode mode,
      long estimatedRows,
      int chunks,
      String split,
      boolean passThrough,
      List<ColumnReport> columns,
      List<String> statements,
      String load) {}

  /** How one source column maps to a sink column. */
  public record ColumnReport(
      String source, String sourceType, String sink, String sinkType, List<String> transforms) {}
}
