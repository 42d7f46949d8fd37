package io.rowferry.activities.digest;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hashes rows in the sink's column types, and their keys, one row at a time. Not thread-safe. */
public final class RowHasher {
  /** The value of {@code refusedColumn} for a row without a refused cell. */
  public static final int NONE_REFUSED = -1;

  static final Hasher128 HASHER = Hashing.xxh3_128();

  private final HashStream128 stream = HASHER.hashStream();
  private final CanonicalForm[] forms;
  private final int[] keyColumns;
  private final int[] otherColumns;
  private long keyHigh;
  private long keyLow;
  private long rowHigh;
  private long rowLow;
  private boolean keyed;

  public RowHasher(List<Column> columns, List<String> key) {
    forms = columns.stream().map(CanonicalForm::of).toArray(CanonicalForm[]::new);
    keyColumns = key.stream().mapToInt(Column.names(columns)::indexOf).toArray();
    otherColumns =
        IntStream.range(0, forms.length)
            .filter(column -> !key.contains(columns.get(column).name()))
            .toArray();
  }

  /**
   * Hashes a row. If its key is missing or has a NULL, the whole row serves as the key. A row with
   * a refused cell equals no row of the sink.
   */
  public void hash(RowBatch batch, int row, int refusedColumn) {
    stream.reset();
    keyed = keyColumns.length > 0;
    for (int column : keyColumns) {
      keyed &= !batch.isNull(row, column);
      put(batch, row, column);
    }
    if (keyed) {
      HashValue128 key = stream.get();
      keyHigh = key.getMostSignificantBits();
      keyLow = key.getLeastSignificantBits();
    }
    for (int column : otherColumns) {
      put(batch, row, column);
    }
    if (refusedColumn != NONE_REFUSED) {
      stream.putInt(CanonicalForm.REFUSED);
    }
    HashValue128 whole = stream.get();
    rowHigh = whole.getMostSignificantBits();
    rowLow = whole.getLeastSignificantBits();
    if (!keyed) {
      keyHigh = rowHigh;
      keyLow = rowLow;
    }
  }

  /** Adds the row that was last hashed to its key's bucket. */
  public void addTo(HashBuckets buckets) {
    buckets.add(keyLow, rowHigh, rowLow);
  }

  /** Whether the last hashed row is in a bucket in which source and sink differ. */
  public boolean isInDifferingBucket(HashBuckets balance) {
    return balance.isUnbalanced(keyLow);
  }

  /** Returns the last hashed row, with the cells of the {@code kept} columns. */
  public HashedRow candidate(RowBatch batch, int row, int refusedColumn, BitSet kept) {
    long[] hashes = new long[forms.length];
    List<byte @Nullable []> cells = new ArrayList<>(forms.length);
    for (int column = 0; column < forms.length; column++) {
      stream.reset();
      put(batch, row, column);
      hashes[column] = stream.getAsLong();
      cells.add(kept.get(column) ? batch.cell(row, column) : null);
    }
    return new HashedRow(
        new HashedRow.Hash(keyHigh, keyLow),
        new HashedRow.Hash(rowHigh, rowLow),
        keyed,
        refusedColumn,
        hashes,
        cells);
  }

  private void put(RowBatch batch, int row, int column) {
    int length = batch.length(row, column);
    if (length < 0) {
      stream.putInt(CanonicalForm.NULL);
    } else {
      int start = batch.start(row, column);
      forms[column].put(batch.data(), start, start + length, stream);
    }
  }
}
