package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Mode;
import java.util.List;

/** What a job would do, for people to read. */
public record PlanReport(
    List<TableReport> tables, int window, boolean oneSnapshot, List<String> warnings) {

  /**
   * One table's plan.
   *
   * @param split how the rows are cut into chunks
   * @param passThrough whether the bytes travel undecoded
   * @param statements what is run in the sink to create or widen the table, and after the load
   * @param load how the rows reach the table, and what becomes of those that it has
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

  /** One column's way from the source to the sink. */
  public record ColumnReport(
      String source, String sourceType, String sink, String sinkType, List<String> transforms) {}
}
