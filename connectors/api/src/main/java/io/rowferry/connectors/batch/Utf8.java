package io.rowferry.connectors.batch;

/** Validates UTF-8 in place. The JDK's decoder would allocate three objects for each cell. */
final class Utf8 {
  private Utf8() {}

  static boolean isWellFormed(byte[] data, int from, int to) {
    int at = from;
    while (at < to) {
      int lead = data[at++] & 0xff;
      if (lead < 0x80) {
        continue;
      }
      int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
      if (lead < 0xc2 || lead > 0xf4 || to - at < more) {
        return false;
      }
      // The second byte reveals overlong forms, surrogates and code points beyond Unicode.
      int second = data[at] & 0xff;
      if (second < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)
          || second > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) {
        return false;
      }
      for (int end = at + more; at < end; at++) {
        if ((data[at] & 0xc0) != 0x80) {
          return false;
        }
      }
    }
    return true;
  }
}
