package io.rowferry.connectors.file.parquet;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/**
 * Encodes a page's dictionary ids in Parquet's hybrid of repeated and bit-packed runs. The
 * library's encoder takes longer to load its packers than this class takes for millions of ids.
 */
final class PackedIds {
  private static final int GROUP = 8;
  private static final int MIN_REPEATS = 24;

  private final int[] ids;
  private final int bits;
  private final byte[] out;
  private int size;

  private PackedIds(int[] ids, int count, int bits) {
    this.ids = ids;
    this.bits = bits;
    // Eight ids take at most their bits and a header. The end has room to write a long.
    out = new byte[(count / GROUP + 2) * (bits + 2) + 16];
  }

  /** {@code ids} must have room for seven more, which pad the last group. */
  static BytesInput of(int[] ids, int count, int bits) {
    Arrays.fill(ids, count, count + GROUP - 1, 0);
    return new PackedIds(ids, count, bits).encode(count);
  }

  private BytesInput encode(int count) {
    out[size++] = (byte) bits;
    int pending = 0;
    int at = 0;
    while (at < count) {
      int end = endOfRepeats(at, count);
      if (end - at < MIN_REPEATS) {
        at += GROUP;
      } else {
        addPacked(pending, at);
        addRepeated(ids[at], end - at);
        at = end;
        pending = end;
      }
    }
    addPacked(pending, at);
    return BytesInput.from(out, 0, size);
  }

  private int endOfRepeats(int start, int count) {
    int end = start + 1;
    while (end < count && ids[end] == ids[start]) {
      end++;
    }
    return end;
  }

  private void addRepeated(int id, int count) {
    addHeader(count << 1);
    for (int shift = 0; shift < bits; shift += Byte.SIZE) {
      out[size++] = (byte) (id >> shift);
    }
  }

  /** The ids are whole groups, so they end at the end of a byte. */
  private void addPacked(int from, int to) {
    if (from == to) {
      return;
    }
    addHeader(((to - from) / GROUP * 2) | 1);
    long buffer = 0;
    int filled = 0;
    int end = size;
    for (int at = from; at < to; at++) {
      buffer |= (long) ids[at] << filled;
      filled += bits;
      PlainValues.LONGS.set(out, end, buffer);
      end += filled >> 3;
      buffer >>>= filled & ~7;
      filled &= 7;
    }
    size = end;
  }

  private void addHeader(int header) {
    int rest = header;
    for (; rest >= 0x80; rest >>>= 7) {
      out[size++] = (byte) (rest | 0x80);
    }
    out[size++] = (byte) rest;
  }
}
