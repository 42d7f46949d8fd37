package io.rowferry.activities.plan;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.source.Splitter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides how many chunks run at once, and how large each is. */
public final class ChunkSizes {
  private static final long ROWS_EACH = 500_000;
  private static final long BYTES_EACH = 128L << 20;

  /** The smallest chunk that is created just to keep threads busy. */
  private static final long MIN_WORK = 10_000;

  /** The width at which a row counts as one unit of work. */
  private static final long USUAL_ROW_BYTES = 250;

  /** The most parallel chunks by default, so that a job does not overload a database. */
  private static final int WIDEST = 16;

  private final long totalWork;
  private final int window;

  public ChunkSizes(List<Splitter.Size> tables, @Nullable Integer jobs, int maxWriters) {
    totalWork = tables.stream().mapToLong(ChunkSizes::work).sum();
    int bySize =
        totalWork < 100_000 ? 1 : totalWork < 1_000_000 ? 2 : totalWork < 5_000_000 ? 4 : WIDEST;
    window = Math.min(requireNonNullElse(jobs, bySize), maxWriters);
  }

  /** Measures work in rows. A wide row counts as several. */
  static long work(Splitter.Size size) {
    return Math.max(size.rows(), size.rows() == 0 ? 0 : size.bytes() / USUAL_ROW_BYTES);
  }

  public int window() {
    return window;
  }

  /**
   * Chooses equal chunks whose number is a multiple of the window, so that no thread idles at the
   * end.
   */
  public long rowsEach(Splitter.Size size) {
    long share = Math.max(MIN_WORK, totalWork / window + 1);
    long chunks =
        Math.max(
            Math.max(divideUp(size.rows(), ROWS_EACH), divideUp(size.bytes(), BYTES_EACH)),
            divideUp(work(size), share));
    if (chunks > window) {
      chunks = divideUp(chunks, window) * window;
    }
    return Math.max(1, divideUp(size.rows(), Math.max(1, chunks)));
  }

  private static long divideUp(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }
}
