package io.rowferry.activities.verify;

import io.rowferry.activities.copy.BandwidthLimiter;
import io.rowferry.activities.digest.HashBuckets;
import io.rowferry.connectors.source.WireRows;

/** Adds undecoded rows to hash buckets, and reports progress every few hundred kilobytes. */
final class WireDigest implements WireRows {
  private static final int BETWEEN_REPORTS = 256 * 1024;

  private final HashBuckets buckets;
  private final BandwidthLimiter limiter;
  private long rows;
  private long bytes;

  WireDigest(HashBuckets buckets, BandwidthLimiter limiter) {
    this.buckets = buckets;
    this.limiter = limiter;
  }

  @Override
  public void accept(byte[] data, int start, int length) {
    buckets.addBytes(data, start, length);
    rows++;
    bytes += length;
    if (bytes >= BETWEEN_REPORTS) {
      report();
    }
  }

  @Override
  public void acceptSum(long count, long length, long high, long low) {
    buckets.addSum(count, high, low);
    limiter.count(count, length);
  }

  void report() {
    limiter.count(rows, bytes);
    rows = 0;
    bytes = 0;
  }
}
