package io.rowferry.connectors.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;

/**
 * A place that holds files, such as a local disk or an S3 bucket. It is thread-safe. Paths are
 * separated by {@code /} and have no trailing slash. Folders are created as needed.
 *
 * <p>A storage may throw a {@link io.rowferry.connectors.StoreException} that it has classified
 * itself. A missing file causes a {@link java.nio.file.NoSuchFileException}.
 */
public interface Storage extends AutoCloseable {
  /** Equal for two storages in which equal paths mean the same file. */
  String identity();

  boolean onOneHost();

  /** Returns empty if the path does not exist or is a folder. */
  Optional<StoredFile> find(String path) throws IOException;

  /**
   * Lists a folder's files, and with {@code recursive} those of its subfolders. Returns an empty
   * list for a missing folder.
   */
  List<StoredFile> list(String folder, boolean recursive) throws IOException;

  default boolean isFolder(String path) throws IOException {
    return !list(path, false).isEmpty();
  }

  /** Throws if a file cannot be created at this path, as far as that is known without writing. */
  default void checkWritable(String path) throws IOException {}

  /**
   * Reads from {@code start}, inclusive, to {@code end}, exclusive. Closing the stream early must
   * be cheap.
   */
  InputStream read(String path, long start, long end) throws IOException;

  /** Opens a read-only channel, which is not thread-safe. */
  SeekableByteChannel open(String path) throws IOException;

  /**
   * Writes a new file, which is complete and durable on return. A failure may leave a partial file.
   */
  void write(String path, Content content) throws IOException;

  /** Creates a small file atomically and durably. Returns false if the path already exists. */
  boolean createIfAbsent(String path, byte[] content) throws IOException;

  /** Concatenates files of any size into a new file, with the same guarantees as {@link #write}. */
  void concatenate(String path, List<StoredFile> inputs) throws IOException;

  /** Whether the storage has {@link #append}. */
  default boolean canAppend() {
    return false;
  }

  /** Adds files to the end of an existing one, durably. A failure may leave a part of them. */
  default void append(String path, List<StoredFile> inputs) throws IOException {
    throw new UnsupportedOperationException();
  }

  /**
   * Whether a file of this size is better made by {@link #concatenateOver} than moved into place.
   */
  default boolean prefersConcatenatingOver(String path, long size) throws IOException {
    return false;
  }

  /**
   * Replaces a file with the concatenation of others, atomically for its readers. A later call for
   * the same path, or a move to it, makes an unfinished call fail.
   *
   * @param lastCheck runs just before the file is replaced, and prevents that by throwing
   */
  default void concatenateOver(String path, List<StoredFile> inputs, StorageErrors.Action lastCheck)
      throws IOException {
    throw new UnsupportedOperationException();
  }

  /** Removes what a killed {@link #concatenateOver} has left. The file itself is not changed. */
  default void discardUnfinished(String path) throws IOException {}

  /**
   * Replaces {@code to} atomically for its readers, and removes {@code from}. After a crash both
   * files may exist, and the call is repeated.
   */
  void move(String from, String to) throws IOException;

  /**
   * Like {@link #move}, unless someone has changed the target. A storage without conditional writes
   * checks the target just before the move.
   *
   * @param expected the target as it was found, or empty if it did not exist
   * @return false if nothing was moved
   */
  default boolean moveIfUnchanged(String from, String to, Optional<StoredFile> expected)
      throws IOException {
    if (!find(to)
        .map(StoredFile::sizeAndVersion)
        .equals(expected.map(StoredFile::sizeAndVersion))) {
      return false;
    }
    move(from, to);
    return true;
  }

  /**
   * Returns an extra value that changes with the content, for storages whose versions can be
   * forged, such as modification times. Other storages return an empty text.
   */
  default String changeMarker(String path) throws IOException {
    return "";
  }

  /** Removes the file if it is there. */
  void delete(String path) throws IOException;

  /** Removes the folder if it is empty, in a storage that has folders. */
  default void deleteEmptyFolder(String folder) throws IOException {}

  @Override
  void close();

  /** Writes a file's content. It may close the stream, but that does not finish the file. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }
}
