package io.rowferry.connectors.batch;

/** Scans the digits of a cell without decoding it to a string. */
public final class Digits {
  private Digits() {}

  /** Returns the index of the first byte that is not a digit, or {@code to} if all are digits. */
  public static int skip(byte[] data, int from, int to) {
    int at = from;
    while (at < to && data[at] >= '0' && data[at] <= '9') {
      at++;
    }
    return at;
  }
}
