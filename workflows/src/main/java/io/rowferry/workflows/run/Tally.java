package io.rowferry.workflows.run;

/** An amount of finished work. */
public record Tally(long chunks, long rows, long bytes, long rejected) {
  public static final Tally NONE = new Tally(0, 0, 0, 0);

  public Tally plus(Tally other) {
    return new Tally(
        chunks + other.chunks, rows + other.rows, bytes + other.bytes, rejected + other.rejected);
  }
}
