package io.rowferry.connectors.file;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is in a file. One is made from the job's parameters, and is safe for any thread. It throws a
 * {@link io.rowferry.connectors.StoreException} for a file that it cannot read exactly; the caller
 * adds the file's name.
 */
public interface FileFormat {
  /**
   * The columns of the table that these files, at least one, make up together.
   *
   * @param expected the columns at the job's other end, where they are known. A format that stores
   *     types ignores them.
   */
  List<Column> columns(List<StoredFile> files, List<Column> expected) throws IOException;

  /** Whether a file says what its columns' types are. If so, nothing is ever {@code expected}. */
  default boolean storesTypes() {
    return true;
  }

  /** The format for which the job's select list names a file's columns, if it reads the list so. */
  default Optional<FileFormat> naming(List<String> names) {
    return Optional.empty();
  }

  /** Whether a file with no rows still says what its columns are. */
  default boolean namesColumns() {
    return true;
  }

  /** Whether the file holds neither a row nor the names of columns. */
  default boolean isBlank(StoredFile file) throws IOException {
    return false;
  }

  /** About how many rows the file has, at little cost. */
  long estimateRows(StoredFile file) throws IOException;

  /**
   * Chunks of about so many rows that cover each row once, in the file's order. Each is a short
   * text with no line break. The empty text is the whole file.
   */
  List<String> split(StoredFile file, long rowsEach) throws IOException;

  /**
   * Reads one chunk.
   *
   * @param columns some of {@link #columns}, in any order and perhaps repeated. One whose name is
   *     empty is always NULL.
   */
  Rows read(StoredFile file, String chunk, List<Column> columns, int batchRows) throws IOException;

  /**
   * The columns that a new file gets, with the same names and in the same order. Each value is
   * judged by its column's type before it is written.
   */
  List<Column> design(List<Column> wanted);

  /**
   * The same for adding rows to a file: all its columns, in its order. Refuses what it cannot add
   * to.
   */
  default List<Column> extend(StoredFile existing, List<Column> wanted) throws IOException {
    return columns(List.of(existing), wanted);
  }

  /**
   * Writes one chunk's rows as a part, which only {@link #join} reads.
   *
   * @param columns those of {@link #design}, or of {@link #extend} for a file that is added to
   * @return the number of rows
   */
  long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException;

  /**
   * Makes one whole file of the rows of {@code existing} and then of the parts, changing neither.
   * There is at least one part, and any may have no rows.
   *
   * @param path where to make it, in the parts' storage
   * @return that path; or a part's, if that is the whole file as it is
   */
  String join(
      @Nullable StoredFile existing, List<StoredFile> parts, List<Column> columns, String path)
      throws IOException;

  /** A chunk's rows, as in a {@link RowStream}. */
  interface Rows extends Closeable {
    @Nullable RowBatch next() throws IOException;

    /** As {@link RowStream#skipped}. */
    default long skipped() {
      return 0;
    }
  }
}
