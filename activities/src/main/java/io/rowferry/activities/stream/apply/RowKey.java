package io.rowferry.activities.stream.apply;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.rowferry.connectors.change.LogEntry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The cells that identify a row, in the log's own format. */
final class RowKey {
  private final byte[][] cells;
  private final int hash;

  RowKey(byte[][] row, int[] indexes) {
    cells = new byte[indexes.length][];
    for (int i = 0; i < indexes.length; i++) {
      cells[i] = row[indexes[i]];
    }
    hash = Arrays.deepHashCode(cells);
  }

  /** Whether the log left a part of it out. */
  boolean hasGaps() {
    for (byte[] cell : cells) {
      if (cell == null || cell == LogEntry.Row.UNCHANGED) {
        return true;
      }
    }
    return false;
  }

  String digest() {
    Hasher hasher = Hashing.sha256().newHasher();
    for (byte[] cell : cells) {
      hasher.putInt(cell == null ? -1 : cell.length).putBytes(cell == null ? new byte[0] : cell);
    }
    return hasher.hash().toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowKey key && Arrays.deepEquals(cells, key.cells);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
