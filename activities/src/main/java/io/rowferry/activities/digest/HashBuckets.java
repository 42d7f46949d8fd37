package io.rowferry.activities.digest;

import com.dynatrace.hash4j.hashing.HashValue128;
import java.util.Arrays;

/**
 * A row count and a sum of row hashes for each bucket of keys. A sum does not depend on the order
 * of rows or on chunk bounds, and a duplicate row changes it.
 */
public final class HashBuckets {
  /** This many buckets take 384 KB, which fits in a processor's cache. */
  private static final int MOST = 1 << 14;

  private static final int ROWS_EACH = 32;
  private static final int WIDTH = 3;

  private final int mask;
  private final long[] sums;
  private long rows;

  /** Instances that were created with the same {@code expectedRows} can be added to each other. */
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

  /** Adds the other instance's rows, or subtracts them if {@code sign} is -1. Thread-safe. */
  public synchronized void add(HashBuckets other, int sign) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += sign * other.sums[i];
    }
  }

  /** The number of rows that were added directly, and not from another instance. */
  public long rows() {
    return rows;
  }

  /** Whether the subtracted rows equal the added rows. */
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
