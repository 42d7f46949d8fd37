package io.rowferry.connectors.file;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one file format. An instance is created from the job's parameters, and is
 * thread-safe. It throws a {@link io.rowferry.connectors.StoreException} for a file that it cannot
 * read exactly. The caller adds the file's name.
 */
public interface FileFormat {
  /**
   * Returns the columns of the table that these files form together. There is at least one file.
   *
   * @param expected the columns at the job's other end, if they are known. A format that stores
   *     types ignores them.
   */
  List<Column> columns(List<StoredFile> files, List<Column> expected) throws IOException;

  /** Whether files store their column types. If they do, {@code expected} is always empty. */
  default boolean storesTypes() {
    return true;
  }

  /**
   * Returns a format that may use the job's select list as the names of a file's columns. Empty if
   * this format never does that.
   */
  default Optional<FileFormat> naming(List<String> names) {
    return Optional.empty();
  }

  /** Whether a file with no rows still contains its column names. */
  default boolean namesColumns() {
    return true;
  }

  /** Whether the file has neither rows nor column names. */
  default boolean isBlank(StoredFile file) throws IOException {
    return false;
  }

  /** Estimates the number of rows without reading the whole file. */
  long estimateRows(StoredFile file) throws IOException;

  /**
   * Splits the file into chunks of about {@code rowsEach} rows, which cover each row once and are
   * in file order. A chunk is described by a short text with no line break. The empty text means
   * the whole file.
   */
  List<String> split(StoredFile file, long rowsEach) throws IOException;

  /**
   * Reads one chunk.
   *
   * @param columns a selection of {@link #columns}, in any order and possibly repeated. A column
   *     with an empty name is always NULL.
   */
  Rows read(StoredFile file, String chunk, List<Column> columns, int batchRows) throws IOException;

  /**
   * Returns the columns for a new file, with the same names and order. Each value is checked
   * against its column's type before it is written.
   */
  List<Column> design(List<Column> wanted);

  /**
   * Returns the columns for appending to a file: all of the file's columns, in its order. Throws if
   * rows cannot be appended to it.
   */
  List<Column> extend(StoredFile existing, List<Column> wanted) throws IOException;

  /** Whether {@link #write} understands {@link io.rowferry.connectors.batch.TypedCells}. */
  default boolean acceptsTypedCells() {
    return false;
  }

  /**
   * Writes one chunk's rows as a part file, which only {@link #join} reads.
   *
   * @param columns the result of {@link #design}, or of {@link #extend} when appending
   * @return the number of rows
   */
  long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException;

  /**
   * Creates one complete file from the rows of {@code existing}, followed by those of the parts.
   * The inputs are not changed. There is at least one part, and any part may have no rows.
   *
   * @param path where to create the file, in the parts' storage
   * @return that path, or the path of a part that is already the complete file
   */
  String join(
      @Nullable StoredFile existing, List<StoredFile> parts, List<Column> columns, String path)
      throws IOException;

  /**
   * Returns the bytes that {@link #join} puts before the parts of a new file. Empty if it does more
   * than concatenate them and a {@link #tail}, or if these bytes depend on the rows.
   */
  default Optional<byte[]> lead(List<Column> columns) {
    return Optional.empty();
  }

  /**
   * Returns the bytes that follow the parts of a new file, in a format that has a {@link #lead}.
   */
  default byte[] tail(List<StoredFile> parts) throws IOException {
    return new byte[0];
  }

  /** Returns the parts, followed by their {@link #tail} as a file at this path if there is one. */
  default List<StoredFile> withTail(List<StoredFile> parts, String path) throws IOException {
    List<StoredFile> all = new ArrayList<>(parts);
    byte[] tail = tail(parts);
    if (tail.length > 0) {
      Storage storage = parts.get(0).storage();
      storage.write(path, out -> out.write(tail));
      all.add(storage.find(path).orElseThrow(() -> new NoSuchFileException(path)));
    }
    return all;
  }

  /** A chunk's rows, as in a {@link RowStream}. */
  interface Rows extends Closeable {
    @Nullable RowBatch next() throws IOException;

    /** As {@link RowStream#skipped}. */
    default long skipped() {
      return 0;
    }
  }
}
