package io.rowferry.connectors.source;

/** Receives undecoded rows one at a time, or their sum from a server that hashes them itself. */
public interface WireRows {
  void accept(byte[] data, int start, int length);

  /** {@code high} and {@code low} are the sums, modulo 2^64, of two hashes of each row. */
  void acceptSum(long rows, long bytes, long high, long low);
}
