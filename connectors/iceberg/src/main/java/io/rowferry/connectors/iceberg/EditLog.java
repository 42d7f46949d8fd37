package io.rowferry.connectors.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.batch.RowBatch;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operations of an edit, in their order and on the local disk. They name rows by key and never
 * by position, so they can be run again on any later snapshot.
 */
final class EditLog implements AutoCloseable {
  private static final int HASH_BYTES = 2 * Long.BYTES;
  private static final int COPY_BYTES = 64 << 10;

  private final ScratchFile bytes = new ScratchFile();
  private final ByteBuffer numbers = ByteBuffer.allocate(HASH_BYTES);

  /** The names are stored. */
  enum Action {
    /** Removes every row. */
    CLEAR,
    /** Adds the rows of a data file. */
    ADD,
    /** Deletes every row that has a key of a data file. */
    DELETE_KEYS_OF,
    /** Deletes every row that has one of the hashed keys. */
    DELETE,
    /** Deletes one row for each hashed key. */
    DELETE_ONE_EACH,
    /** Sets columns. Each row has the new values, and then the old key. */
    UPDATE,
    /** Sets columns from the rows of a data file, and adds the rows whose keys are new. */
    MERGE,
    /** Sets one column of every row. */
    FILL,
    /** Follows the last operation. */
    END
  }

  /**
   * One operation, with field ids for columns. Its {@code count} hashes or rows follow it. The last
   * two fields are the {@link KeyRange} of the hashes.
   */
  record StoredOperation(
      int version,
      Action action,
      List<Integer> key,
      List<Integer> columns,
      String file,
      int count,
      long lowest,
      long highest) {}

  void add(Action action, List<Integer> key, String file) {
    begin(action, key, List.of(), file, 0, KeyRange.ANY);
  }

  void addMerge(List<Integer> key, List<Integer> columns, String file) {
    begin(Action.MERGE, key, columns, file, 0, KeyRange.ANY);
  }

  void addHashes(Action action, List<Integer> key, KeyHashes hashes, KeyRange range) {
    begin(action, key, List.of(), "", hashes.size(), range);
    for (int index = 0; index < hashes.size(); index++) {
      numbers.putLong(0, hashes.high(index)).putLong(Long.BYTES, hashes.low(index));
      bytes.append(numbers.array(), HASH_BYTES);
    }
  }

  void addRows(
      Action action, List<Integer> key, List<Integer> columns, RowBatch rows, int first, int end) {
    begin(action, key, columns, "", end - first, KeyRange.ANY);
    appendInt(rows.columns());
    for (int row = first; row < end; row++) {
      for (int column = 0; column < rows.columns(); column++) {
        appendCell(rows.cell(row, column));
      }
    }
  }

  /** Ends the log, and writes all of it. */
  void save(OutputStream out) throws IOException {
    add(Action.END, List.of(), "");
    byte[] buffer = new byte[(int) Math.min(COPY_BYTES, bytes.size())];
    for (long done = 0; done < bytes.size(); done += buffer.length) {
      int length = (int) Math.min(buffer.length, bytes.size() - done);
      bytes.read(done, buffer, length);
      out.write(buffer, 0, length);
    }
  }

  static StoredOperation readOperation(DataInputStream in) throws IOException {
    return IcebergJson.read(new String(readBytes(in, in.readInt()), UTF_8), StoredOperation.class);
  }

  static KeyHashes readHashes(DataInputStream in, StoredOperation operation) throws IOException {
    KeyHashes hashes = new KeyHashes();
    for (int index = 0; index < operation.count(); index++) {
      hashes.add(in.readLong(), in.readLong(), index);
    }
    return hashes;
  }

  static RowBatch readRows(DataInputStream in, StoredOperation operation) throws IOException {
    RowBatch rows = new RowBatch(in.readInt(), RowBatch.DEFAULT_ROWS);
    for (long cell = 0; cell < (long) operation.count() * rows.columns(); cell++) {
      int length = in.readInt();
      rows.add(length < 0 ? null : readBytes(in, length));
    }
    return rows;
  }

  @Override
  public void close() {
    bytes.close();
  }

  private void begin(
      Action action,
      List<Integer> key,
      List<Integer> columns,
      String file,
      int count,
      KeyRange range) {
    appendCell(
        IcebergJson.write(
                new StoredOperation(
                    IcebergJson.VERSION,
                    action,
                    key,
                    columns,
                    file,
                    count,
                    range.lowest(),
                    range.highest()))
            .getBytes(UTF_8));
  }

  private void appendCell(byte @Nullable [] cell) {
    appendInt(cell == null ? -1 : cell.length);
    if (cell != null) {
      bytes.append(cell, cell.length);
    }
  }

  private void appendInt(int value) {
    bytes.append(numbers.putInt(0, value).array(), Integer.BYTES);
  }

  private static byte[] readBytes(DataInputStream in, int length) throws IOException {
    byte[] read = new byte[length];
    in.readFully(read);
    return read;
  }
}
