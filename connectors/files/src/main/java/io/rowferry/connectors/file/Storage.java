package io.rowferry.connectors.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;

/**
 * Where files lie. Safe for any thread. A path has {@code /} between its names and none at its end;
 * folders are made as they are needed.
 *
 * <p>A storage may throw a {@link io.rowferry.connectors.StoreException} that it has classified
 * itself. A file that is not there is a {@link java.nio.file.NoSuchFileException}.
 */
public interface Storage extends AutoCloseable {
  /** Equal for two storages in which equal paths mean the same file. */
  String identity();

  boolean onOneHost();

  /** Empty if there is no file of this path; a folder is none. */
  Optional<StoredFile> find(String path) throws IOException;

  /** The files in a folder, and with {@code deep} those below it. Empty if it is not there. */
  List<StoredFile> list(String folder, boolean deep) throws IOException;

  default boolean isFolder(String path) throws IOException {
    return !list(path, false).isEmpty();
  }

  /** Throws if no file could be put at this path, where that can be told without writing. */
  default void checkWritable(String path) throws IOException {}

  /** The bytes from {@code start} on and before {@code end}. Closing it early must be cheap. */
  InputStream read(String path, long start, long end) throws IOException;

  /** For reading only, by one thread. */
  SeekableByteChannel open(String path) throws IOException;

  /** Streams a new file, which is whole and durable on return. A failure may leave a part of it. */
  void write(String path, Content content) throws IOException;

  /** Makes a small file, whole at once and durably, unless the path is taken. */
  boolean createIfAbsent(String path, byte[] content) throws IOException;

  /** Makes a new file of the pieces' bytes, like {@link #write}. A piece may be of any size. */
  void concatenate(String path, List<StoredFile> pieces) throws IOException;

  /**
   * Puts a file in another's place, at once for that one's readers, and then or thereby removes it.
   * After a crash both may be there, and the call is repeated.
   */
  void move(String from, String to) throws IOException;

  /**
   * The same, unless someone has changed the file that would be replaced. A storage that has no
   * conditional write looks at the file just before.
   *
   * @param expected that file as it was found; empty if there was none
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
   * Where a file's version can be set, as a time of modification can: a further mark that changes
   * with the content. Empty in any other storage.
   */
  default String changeMark(String path) throws IOException {
    return "";
  }

  /** Removes the file if it is there. */
  void delete(String path) throws IOException;

  /** Removes the folder if it is empty, in a storage that has folders. */
  default void deleteEmptyFolder(String folder) throws IOException {}

  @Override
  void close();

  /** What is written into a file. It may close the stream, which does not yet finish the file. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }
}
