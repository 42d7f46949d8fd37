package io.rowferry.activities.digest;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row from a bucket in which source and sink differ. It has the hashes, and the cells needed
 * later.
 */
public final class HashedRow {
  /** Sorts by key, and then by row, so that equal rows are adjacent. */
  public static final Comparator<HashedRow> ORDER =
      Comparator.comparing(HashedRow::key).thenComparing(candidate -> candidate.row);

  private static final int BYTES_AROUND_ROW = 200;
  private static final int BYTES_AROUND_CELL = 32;

  private final Hash key;
  private final Hash row;
  private final boolean keyed;
  private final int refusedColumn;
  private final long[] columns;
  private final List<byte @Nullable []> cells;

  /** A 128-bit hash. */
  public record Hash(long high, long low) implements Comparable<Hash> {
    @Override
    public int compareTo(Hash other) {
      return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
    }
  }

  HashedRow(
      Hash key,
      Hash row,
      boolean keyed,
      int refusedColumn,
      long[] columns,
      List<byte @Nullable []> cells) {
    this.key = key;
    this.row = row;
    this.keyed = keyed;
    this.refusedColumn = refusedColumn;
    this.columns = columns;
    this.cells = cells;
  }

  public Hash key() {
    return key;
  }

  /** Whether the row has a key without NULLs, by which a statement can find it. */
  public boolean isKeyed() {
    return keyed;
  }

  /** The column with a value that the sink cannot hold. */
  public OptionalInt refusedColumn() {
    return refusedColumn == RowHasher.NONE_REFUSED
        ? OptionalInt.empty()
        : OptionalInt.of(refusedColumn);
  }

  public IntStream differingColumns(HashedRow other) {
    return IntStream.range(0, columns.length)
        .filter(column -> columns[column] != other.columns[column]);
  }

  /** Returns null for NULL, and for a cell that was not kept. */
  public byte @Nullable [] cell(int column) {
    return cells.get(column);
  }

  /** Estimates the row's size on the heap. */
  long size() {
    long size = BYTES_AROUND_ROW;
    for (byte @Nullable [] cell : cells) {
      size += BYTES_AROUND_CELL + (cell == null ? 0 : cell.length);
    }
    return size;
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(key.high());
    out.writeLong(key.low());
    out.writeLong(row.high());
    out.writeLong(row.low());
    out.writeBoolean(keyed);
    out.writeInt(refusedColumn);
    out.writeInt(columns.length);
    for (int column = 0; column < columns.length; column++) {
      byte[] cell = cells.get(column);
      out.writeLong(columns[column]);
      out.writeInt(cell == null ? -1 : cell.length);
      if (cell != null) {
        out.write(cell);
      }
    }
  }

  static HashedRow read(DataInput in) throws IOException {
    Hash key = new Hash(in.readLong(), in.readLong());
    Hash row = new Hash(in.readLong(), in.readLong());
    boolean keyed = in.readBoolean();
    int refusedColumn = in.readInt();
    long[] columns = new long[in.readInt()];
    List<byte @Nullable []> cells = new ArrayList<>(columns.length);
    for (int column = 0; column < columns.length; column++) {
      columns[column] = in.readLong();
      int length = in.readInt();
      byte[] cell = length < 0 ? null : new byte[length];
      if (cell != null) {
        in.readFully(cell);
      }
      cells.add(cell);
    }
    return new HashedRow(key, row, keyed, refusedColumn, columns, cells);
  }
}
