package io.rowferry.connectors.postgres;

import io.rowferry.connectors.migration.IndexKeys;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;

/**
 * Predicts how a B-tree treats values. The server compresses a long value before it checks the
 * entry's size, and cannot be asked for the result without a table, so the size is estimated here.
 */
record PostgresIndexKeys(SqlConnection connection) implements IndexKeys {
  private static final int MAX_ENTRY_BYTES = 2704;
  private static final int HEADER_BYTES = 8;
  private static final int FIXED_VALUE_BYTES = 8;
  private static final int COMPRESSED_FROM_BYTES = 510;

  /** The limits of a reference to earlier bytes in pglz, the default compression. */
  private static final int WINDOW = 4095;

  private static final int MIN_MATCH = 3;
  private static final int MAX_SHORT_MATCH = 17;
  private static final int MAX_MATCH = 273;

  @Override
  public List<String> foldCase(List<String> texts) {
    return connection.texts(
        "SELECT lower(value) FROM unnest(CAST(? AS text[])) WITH ORDINALITY AS given (value, place) ORDER BY place",
        (Object) texts.toArray(String[]::new));
  }

  @Override
  public int safeBytes() {
    // An index has at most 32 values.
    return MAX_ENTRY_BYTES - HEADER_BYTES - 32 * FIXED_VALUE_BYTES;
  }

  @Override
  public boolean fits(List<byte[]> varying, int others) {
    return HEADER_BYTES
            + (long) others * FIXED_VALUE_BYTES
            + varying.stream().mapToLong(PostgresIndexKeys::storedBytes).sum()
        <= MAX_ENTRY_BYTES;
  }

  /** A value stays uncompressed unless that saves a quarter. Its header has four or eight bytes. */
  private static long storedBytes(byte[] value) {
    long compressed = value.length < COMPRESSED_FROM_BYTES ? value.length : compressedBytes(value);
    return compressed * 4 < value.length * 3L ? compressed + 8 : value.length + 4L;
  }

  /** Each literal byte and each reference costs one more bit. Stops once the value cannot fit. */
  private static long compressedBytes(byte[] value) {
    long bits = 0;
    int at = 0;
    while (at < value.length && bits / Byte.SIZE <= MAX_ENTRY_BYTES) {
      int match = longestMatch(value, at);
      int bytes = match < MIN_MATCH ? 1 : match <= MAX_SHORT_MATCH ? 2 : 3;
      bits += bytes * Byte.SIZE + 1;
      at += match < MIN_MATCH ? 1 : match;
    }
    return at < value.length ? value.length : bits / Byte.SIZE + 1;
  }

  private static int longestMatch(byte[] value, int at) {
    int most = Math.min(MAX_MATCH, value.length - at);
    int longest = 0;
    for (int earlier = at - 1; earlier >= Math.max(0, at - WINDOW) && longest < most; earlier--) {
      int length = 0;
      while (length < most && value[earlier + length] == value[at + length]) {
        length++;
      }
      longest = Math.max(longest, length);
    }
    // The server finds earlier bytes by a hash of four, so it seldom sees a match of three.
    return longest > MIN_MATCH ? longest : 0;
  }
}
