package io.rowferry.activities.copy;

import io.rowferry.activities.step.Attempt;
import java.time.Duration;

/** Reports one chunk's progress to the attempt, and pauses to stay within the bandwidth limit. */
public final class BandwidthLimiter {
  private final Attempt attempt;
  private final long kilobytesPerSecond;
  private final boolean countsRows;
  private final long started = System.nanoTime();
  private long bytes;

  /** A limit of 0 means no limit. */
  public BandwidthLimiter(Attempt attempt, long kilobytesPerSecond, boolean countsRows) {
    this.attempt = attempt;
    this.kilobytesPerSecond = kilobytesPerSecond;
    this.countsRows = countsRows;
  }

  public void count(long moreRows, long moreBytes) {
    bytes += moreBytes;
    attempt.advance(countsRows ? moreRows : 0, moreBytes);
    if (kilobytesPerSecond > 0) {
      long due = (long) (bytes * 1e9 / (kilobytesPerSecond * 1024.0));
      attempt.pause(Duration.ofNanos(due - (System.nanoTime() - started)));
    }
  }

  long bytes() {
    return bytes;
  }
}
