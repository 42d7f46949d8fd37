package io.rowferry.connectors.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies and searches text eight bytes at a time. A word is a {@code long} whose lowest byte comes
 * first in the text.
 *
 * <p>A search returns marks, which are zero if no byte matches. Only the first mark is exact, since
 * a match may also mark the bytes after it. The marks of several searches can be joined with {@code
 * |}.
 */
public final class ByteWords {
  public static final int SIZE = Long.BYTES;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;

  private ByteWords() {}

  /** Reads a word. Bytes beyond the end of the array are zero. */
  public static long get(byte[] data, int at) {
    return at <= data.length - SIZE ? (long) WORDS.get(data, at) : getPartial(data, at);
  }

  /** Writes all eight bytes, so the array needs that much room. */
  public static void put(byte[] data, int at, long word) {
    WORDS.set(data, at, word);
  }

  /** Returns a word in which every byte has this value. */
  public static long repeated(int value) {
    return ONES * (value & 0xff);
  }

  /** Marks the bytes that equal those of a {@link #repeated} value. */
  public static long equalTo(long word, long repeated) {
    return below(word ^ repeated, ONES);
  }

  /** Marks the bytes that are less than a {@link #repeated} ASCII value. */
  public static long below(long word, long repeated) {
    return (word - repeated) & ~word & HIGH_BITS;
  }

  public static long notAscii(long word) {
    return word & HIGH_BITS;
  }

  /** Returns the position of the first marked byte, or {@link #SIZE} if there is none. */
  public static int first(long marks) {
    return Long.numberOfTrailingZeros(marks) >>> 3;
  }

  private static long getPartial(byte[] data, int at) {
    if (data.length >= SIZE && at < data.length) {
      int last = data.length - SIZE;
      return (long) WORDS.get(data, last) >>> ((at - last) * Byte.SIZE);
    }
    long word = 0;
    for (int i = data.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | (data[i] & 0xff);
    }
    return word;
  }
}
