package io.rowferry.connectors.file.parquet;

import static io.rowferry.connectors.file.parquet.PlainValues.INTS;
import static io.rowferry.connectors.file.parquet.PlainValues.LONGS;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/** Numbers the distinct values of one column in one row group. */
final class ValueDictionary {
  private static final int FULL = -1;
  private static final int INITIAL_ENTRIES = 16;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** A column is not worth a dictionary if nearly all of this many first values differ. */
  private static final int SAMPLE = 4096;

  private static final int MAX_DISTINCT_IN_SAMPLE = 4000;

  private final int maxBytes;

  /** The entries in the PLAIN encoding. Entry n lies between {@code offsets} n and n + 1. */
  private byte[] data = new byte[0];

  private int[] offsets = new int[INITIAL_ENTRIES + 1];

  /** The entry itself if it has at most eight bytes, and otherwise a hash of it. */
  private long[] keys = new long[INITIAL_ENTRIES];

  /** A hash table with linear probing, of entry numbers plus one. At most half of it is used. */
  private int[] table = new int[2 * INITIAL_ENTRIES];

  private int entries;

  ValueDictionary(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Puts the number of each of the page's values into {@code ids}. Returns false if the dictionary
   * has grown too large or would save nothing. It then has only its earlier entries, and must not
   * be given another page.
   */
  boolean encode(PlainValues page, int[] ids) {
    int before = entries;
    boolean useful =
        lookUpAll(page, ids, before == 0)
            && (before > 0 || size() + (long) page.count * idBits() / Byte.SIZE < page.size);
    if (!useful) {
      entries = before;
    }
    return useful;
  }

  int entries() {
    return entries;
  }

  int idBits() {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, entries - 1));
  }

  BytesInput bytes() {
    return BytesInput.from(data, 0, size());
  }

  private int size() {
    return offsets[entries];
  }

  private boolean lookUpAll(PlainValues page, int[] ids, boolean first) {
    byte[] values = page.data;
    int at = 0;
    for (int value = 0; value < page.count; value++) {
      int length =
          page.width == PlainValues.VARIABLE
              ? Integer.BYTES + (int) INTS.get(values, at)
              : page.width;
      int id = lookUp(values, at, length);
      if (id == FULL || (value == SAMPLE && first && entries > MAX_DISTINCT_IN_SAMPLE)) {
        return false;
      }
      ids[value] = id;
      at += length;
    }
    return true;
  }

  private int lookUp(byte[] values, int at, int length) {
    long key = key(values, at, length);
    int slot = firstSlot(key);
    for (; table[slot] != 0; slot = (slot + 1) & (table.length - 1)) {
      int id = table[slot] - 1;
      if (keys[id] == key
          && offsets[id + 1] - offsets[id] == length
          && (length <= Long.BYTES
              || Arrays.equals(data, offsets[id], offsets[id + 1], values, at, at + length))) {
        return id;
      }
    }
    return add(values, at, length, key, slot);
  }

  private int add(byte[] values, int at, int length, long key, int slot) {
    int size = size();
    if (length > maxBytes - size) {
      return FULL;
    }
    if (length > data.length - size) {
      data = Arrays.copyOf(data, Math.min(maxBytes, 2 * (size + length)));
    }
    System.arraycopy(values, at, data, size, length);
    keys[entries++] = key;
    offsets[entries] = size + length;
    table[slot] = entries;
    if (entries == keys.length) {
      grow();
    }
    return entries - 1;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, 2 * entries);
    offsets = Arrays.copyOf(offsets, 2 * entries + 1);
    table = new int[4 * entries];
    for (int id = 0; id < entries; id++) {
      int slot = firstSlot(keys[id]);
      while (table[slot] != 0) {
        slot = (slot + 1) & (table.length - 1);
      }
      table[slot] = id + 1;
    }
  }

  /** Uses the product's highest bits, because only those depend on every bit of the key. */
  private int firstSlot(long key) {
    return (int) ((key * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(table.length - 1L));
  }

  private static long key(byte[] values, int start, int length) {
    long hash = 0;
    int at = start;
    int rest = length;
    for (; rest > Long.BYTES; rest -= Long.BYTES, at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ (long) LONGS.get(values, at)) * GOLDEN_RATIO, 31);
    }
    return hash ^ ((long) LONGS.get(values, at) & (-1L >>> (Long.SIZE - Byte.SIZE * rest)));
  }
}
