package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds some rows as cells in one reusable array, in the formats that {@link
 * io.rowferry.connectors.type.Kind} defines. A reader adds cells from left to right and stops after
 * the row that fills the batch. A batch therefore holds about 256 KB, or one larger row.
 */
public final class RowBatch {
  public static final int DEFAULT_ROWS = 5000;
  private static final int FULL_BYTES = 256 * 1024;
  private static final int FULL_CELLS = 64 * 1024;
  private static final int NULL = -1;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int columns;
  private final int maxCells;
  private byte[] data = new byte[4096];

  /** A typed cell's start is inverted, so that code which expects text fails on it. */
  private int[] starts = new int[256];

  private int[] lengths = new int[256];
  private int used;
  private int cells;
  private final List<Fault> faults = new ArrayList<>();
  private long[] lines = new long[0];
  private String file = "";

  /** A cell that is not a valid value of its column's type. The reader leaves it unchanged. */
  public record Fault(int row, int column, String reason) {}

  public RowBatch(int columns, int maxRows) {
    this.columns = columns;
    this.maxCells = (int) Math.min((long) columns * maxRows, FULL_CELLS);
  }

  public int columns() {
    return columns;
  }

  public int rows() {
    return cells / columns;
  }

  public int sizeInBytes() {
    return used;
  }

  public boolean isFull() {
    return used >= FULL_BYTES || cells >= maxCells;
  }

  public void clear() {
    used = 0;
    cells = 0;
    faults.clear();
  }

  /** Records the line at which the next row begins, for messages. A batch comes from one file. */
  public void beginRowAt(String fileName, long line) {
    int row = rows();
    if (row >= lines.length) {
      lines = Arrays.copyOf(lines, 2 * row + 16);
    }
    lines[row] = line;
    file = fileName;
  }

  /** The line and file that the row was read from, for messages. */
  public Optional<String> origin(int row) {
    return file.isEmpty() ? Optional.empty() : Optional.of("line " + lines[row] + " of " + file);
  }

  /** Marks the last added cell as invalid. A message shows the value, followed by the reason. */
  public void faultLastCell(String reason) {
    faults.add(new Fault((cells - 1) / columns, (cells - 1) % columns, reason));
  }

  /** The invalid cells that the reader found. Removing rows clears this list. */
  public List<Fault> faults() {
    return faults;
  }

  public void addNull() {
    addCell(NULL);
  }

  public void add(byte @Nullable [] cell) {
    if (cell == null) {
      addNull();
    } else {
      add(cell, 0, cell.length);
    }
  }

  public void add(byte[] source, int start, int length) {
    System.arraycopy(source, start, reserve(length), used, length);
    addWritten(length);
  }

  public void addText(@Nullable String cell) {
    add(cell == null ? null : cell.getBytes(UTF_8));
  }

  /** Adds one of the {@link TypedCells}. */
  public void addTyped(long value) {
    LONGS.set(reserve(Long.BYTES), used, value);
    addCell(Long.BYTES);
    starts[cells - 1] = ~used;
    used += Long.BYTES;
  }

  public void addRow(RowBatch other, int row) {
    if (!other.file.isEmpty()) {
      beginRowAt(other.file, other.lines[row]);
    }
    for (int column = 0; column < columns; column++) {
      if (other.isNull(row, column)) {
        addNull();
      } else if (other.isTyped(row, column)) {
        addTyped(other.typed(row, column));
      } else {
        add(other.data, other.start(row, column), other.length(row, column));
      }
    }
  }

  /** Makes room for a cell and returns the array. Write the cell at offset {@link #sizeInBytes}. */
  public byte[] reserve(int length) {
    if (data.length - used < length) {
      if (length > FULL_BYTES && length > Runtime.getRuntime().maxMemory() / 2) {
        throw new ValueTooLargeError(this, cells % columns, length);
      }
      data =
          Arrays.copyOf(
              data, Math.addExact(used, Math.max(length, Math.min(data.length, 4 * FULL_BYTES))));
    }
    return data;
  }

  /** Adds the bytes that were written after {@link #reserve} as a cell. */
  public void addWritten(int length) {
    addCell(length);
    used += length;
  }

  /** The array that holds every cell. Adding or setting a cell may replace it. */
  public byte[] data() {
    return data;
  }

  /**
   * The {@link #length} of every cell, row by row. The array may be longer, and must not be
   * changed.
   */
  public int[] lengths() {
    return lengths;
  }

  public boolean isNull(int row, int column) {
    return length(row, column) == NULL;
  }

  /** Whether it is one of the {@link TypedCells}. Such a cell is never NULL, and has no text. */
  public boolean isTyped(int row, int column) {
    return start(row, column) < 0;
  }

  public long typed(int row, int column) {
    return (long) LONGS.get(data, ~start(row, column));
  }

  public int start(int row, int column) {
    return starts[row * columns + column];
  }

  /** The cell's length in bytes, or a negative number for NULL. */
  public int length(int row, int column) {
    return lengths[row * columns + column];
  }

  public byte @Nullable [] cell(int row, int column) {
    int start = start(row, column);
    return isNull(row, column)
        ? null
        : Arrays.copyOfRange(data, start, start + length(row, column));
  }

  public @Nullable String text(int row, int column) {
    return isNull(row, column)
        ? null
        : new String(data, start(row, column), length(row, column), UTF_8);
  }

  public void set(int row, int column, byte @Nullable [] cell) {
    int index = row * columns + column;
    if (cell == null) {
      lengths[index] = NULL;
      return;
    }
    if (cell.length > lengths[index]) {
      reserve(cell.length);
      starts[index] = used;
      used += cell.length;
    }
    System.arraycopy(cell, 0, data, starts[index], cell.length);
    lengths[index] = cell.length;
  }

  public void removeRows(BitSet unwanted) {
    int kept = 0;
    for (int row = unwanted.nextClearBit(0); row < rows(); row = unwanted.nextClearBit(row + 1)) {
      System.arraycopy(starts, row * columns, starts, kept, columns);
      System.arraycopy(lengths, row * columns, lengths, kept, columns);
      if (!file.isEmpty()) {
        lines[kept / columns] = lines[row];
      }
      kept += columns;
    }
    cells = kept;
    faults.clear();
  }

  private void addCell(int length) {
    if (cells == starts.length) {
      starts = Arrays.copyOf(starts, cells * 2);
      lengths = Arrays.copyOf(lengths, cells * 2);
    }
    starts[cells] = used;
    lengths[cells++] = length;
  }
}
