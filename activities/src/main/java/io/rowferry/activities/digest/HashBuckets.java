package io.rowferry.activities.digest;

import com.dynatrace.hash4j.hashing.HashValue128;
import java.util.Arrays;

/**
 * A count and a sum of row hashes for each bucket of keys. Sums take rows in any order and from any
 * number of chunks, and a repeated row counts again.
 */
public final class HashBuckets {
  /** 384 KB, which stays in a processor's cache. */
  private static final int MOST = 1 << 14;

  private static final int ROWS_EACH = 32;
  private static final int WIDTH = 3;

  private final int mask;
  private final long[] sums;
  private long rows;

  /** Sets that are made for the same number of rows can be added up. */
  public HashBuckets(long expectedRows) {
    int buckets = Integer.highestOneBit((int) Math.min(MOST, expectedRows / ROWS_EACH + 1));
    mask = buckets - 1;
    sums = new long[buckets * WIDTH];
  }

  /** Adds a row by its undecoded bytes. */
  public void addBytes(byte[] data, int start, int length) {
    HashValue128 row = RowHasher.HASHER.hashBytesTo128Bits(data, start, length);
    add(0, row.getMostSignificantBits(), row.getLeastSignificantBits());
  }

  /** Adds rows that were hashed and summed elsewhere. */
  public void addSum(long count, long high, long low) {
    sums[0] += count;
    sums[1] += high;
    sums[2] += low;
    rows += count;
  }

  /** Adds the other's rows, or with a {@code sign} of -1 takes them away. Safe for any thread. */
  public synchronized void add(HashBuckets other, int sign) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += sign * other.sums[i];
    }
  }

  /** Those that were added one by one. */
  public long rows() {
    return rows;
  }

  /** Whether what was taken away is just what was added. */
  public boolean isBalanced() {
    return Arrays.stream(sums).allMatch(sum -> sum == 0);
  }

  void add(long key, long high, long low) {
    int at = ((int) key & mask) * WIDTH;
    sums[at]++;
    sums[at + 1] += high;
    sums[at + 2] += low;
    rows++;
  }

  boolean isUnbalanced(long key) {
    int at = ((int) key & mask) * WIDTH;
    return (sums[at] | sums[at + 1] | sums[at + 2]) != 0;
  }
}
