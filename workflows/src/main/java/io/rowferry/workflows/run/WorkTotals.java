package io.rowferry.workflows.run;

/** An amount of finished work. */
public record WorkTotals(long chunks, long rows, long bytes, long rejected) {
  public static final WorkTotals NONE = new WorkTotals(0, 0, 0, 0);

  public WorkTotals plus(WorkTotals other) {
    return new WorkTotals(
        chunks + other.chunks, rows + other.rows, bytes + other.bytes, rejected + other.rejected);
  }
}
