package io.rowferry.connectors.file.local;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.Storage;
import io.rowferry.connectors.file.StoredFile;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/**
 * Stores files on the local file system. A file is published by a rename or a hard link, and only
 * after its content has been synced to disk.
 */
final class LocalStorage implements Storage {
  private static final int BUFFER = 1 << 16;

  /** Another job's cleanup may remove an empty folder just after this one has created it. */
  private static final int MAX_ATTEMPTS = 5;

  private interface FileCreator<T> {
    T at(Path file) throws IOException;
  }

  static String toSlashPath(Path path) {
    return path.toString().replace(File.separatorChar, '/');
  }

  @Override
  public String identity() {
    return "file";
  }

  @Override
  public boolean onOneHost() {
    return true;
  }

  @Override
  public Optional<StoredFile> find(String path) throws IOException {
    Optional<BasicFileAttributes> found = attributes(Path.of(path));
    if (found.filter(BasicFileAttributes::isOther).isPresent()) {
      throw StoreException.permanent(
          path + " is a device or a pipe. Rowferry reads and writes only regular files.");
    }
    return found.filter(BasicFileAttributes::isRegularFile).map(file -> stored(path, file));
  }

  @Override
  public List<StoredFile> list(String folder, boolean recursive) throws IOException {
    List<StoredFile> files = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(Path.of(folder))) {
      for (Path entry : entries) {
        Optional<BasicFileAttributes> found = attributes(entry);
        if (found.filter(BasicFileAttributes::isRegularFile).isPresent()) {
          files.add(stored(toSlashPath(entry), found.get()));
        } else if (recursive && Files.isDirectory(entry) && !Files.isSymbolicLink(entry)) {
          files.addAll(list(toSlashPath(entry), true));
        }
      }
    } catch (NoSuchFileException | NotDirectoryException absent) {
      return List.of();
    }
    return files;
  }

  @Override
  public boolean isFolder(String path) {
    return Files.isDirectory(Path.of(path));
  }

  @Override
  public void checkWritable(String path) throws IOException {
    Path file = Path.of(path);
    if (Files.isDirectory(file)) {
      throw StoreException.permanent(path + " is a folder; end the URL in / to write into it.");
    }
    if (Files.isSymbolicLink(file)) {
      throw StoreException.permanent(
          path
              + " is a link, and writing would replace the link itself. Name the file that it points to.");
    }
    Path folder = parent(file);
    while (!Files.exists(folder)) {
      folder = parent(folder);
    }
    if (!Files.isDirectory(folder)) {
      throw StoreException.permanent(folder + " is not a folder.");
    }
    for (Path written : List.of(folder, file)) {
      if (Files.exists(written) && !Files.isWritable(written)) {
        throw new AccessDeniedException(written.toString());
      }
    }
  }

  @Override
  public InputStream read(String path, long start, long end) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(Channels.newInputStream(open(path).position(start)))
        .setMaxCount(Math.max(0, end - start))
        .get();
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return FileChannel.open(Path.of(path));
  }

  @Override
  public void write(String path, Content content) throws IOException {
    try (FileChannel file = inFolder(Path.of(path), LocalStorage::create)) {
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER);
      content.writeTo(CloseShieldOutputStream.wrap(out));
      out.flush();
      file.force(true);
    }
    syncFolderOf(Path.of(path));
  }

  @Override
  public boolean createIfAbsent(String path, byte[] content) throws IOException {
    return inFolder(
        Path.of(path),
        target -> {
          Path draft = target.resolveSibling("." + UUID.randomUUID());
          try {
            try (FileChannel file = create(draft)) {
              Channels.newOutputStream(file).write(content);
              file.force(true);
            }
            Files.createLink(target, draft);
          } catch (FileAlreadyExistsException taken) {
            return false;
          } finally {
            Files.deleteIfExists(draft);
          }
          syncFolderOf(target);
          return true;
        });
  }

  @Override
  public void concatenate(String path, List<StoredFile> inputs) throws IOException {
    try (FileChannel whole = inFolder(Path.of(path), LocalStorage::create)) {
      new FileAppender(Path.of(path), whole).append(inputs);
    }
    syncFolderOf(Path.of(path));
  }

  @Override
  public boolean canAppend() {
    return true;
  }

  /** Does not open the file for appending, because the kernel would then refuse to copy into it. */
  @Override
  public void append(String path, List<StoredFile> inputs) throws IOException {
    try (FileChannel whole = FileChannel.open(Path.of(path), StandardOpenOption.WRITE)) {
      new FileAppender(Path.of(path), whole.position(whole.size())).append(inputs);
    }
  }

  /** Keeps the target's permissions, so that a private file stays private. */
  @Override
  public void move(String from, String to) throws IOException {
    Path target = Path.of(to);
    if (Files.exists(target) && isPosix(target)) {
      Files.setPosixFilePermissions(Path.of(from), Files.getPosixFilePermissions(target));
    }
    Path existing = parent(target);
    while (!Files.exists(existing)) {
      existing = parent(existing);
    }
    Files.createDirectories(parent(target));
    for (Path created = parent(target); !created.equals(existing); created = parent(created)) {
      syncFolderOf(created);
    }
    Files.move(Path.of(from), target, StandardCopyOption.ATOMIC_MOVE);
    syncFolderOf(target);
  }

  /**
   * Uses ctime. {@code cp -p} and {@code rsync -t} can set the modification time, but not ctime.
   */
  @Override
  public String changeMarker(String path) throws IOException {
    Path file = Path.of(path);
    return file.getFileSystem().supportedFileAttributeViews().contains("unix")
        ? Files.getAttribute(file, "unix:ctime").toString()
        : "";
  }

  @Override
  public void delete(String path) throws IOException {
    Files.deleteIfExists(Path.of(path));
  }

  @Override
  public void deleteEmptyFolder(String folder) throws IOException {
    try {
      Files.deleteIfExists(Path.of(folder));
    } catch (DirectoryNotEmptyException inUse) {
      // The job that deletes its last file removes it.
    }
  }

  @Override
  public void close() {}

  private StoredFile stored(String path, BasicFileAttributes file) {
    return new StoredFile(this, path, file.size(), file.lastModifiedTime().toString());
  }

  private static Optional<BasicFileAttributes> attributes(Path path) throws IOException {
    try {
      return Optional.of(Files.readAttributes(path, BasicFileAttributes.class));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  private static FileChannel create(Path file) throws IOException {
    return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  private static <T> T inFolder(Path file, FileCreator<T> creator) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        Files.createDirectories(parent(file));
        return creator.at(file);
      } catch (NoSuchFileException | FileAlreadyExistsException removed) {
        if (tries == MAX_ATTEMPTS) {
          throw removed;
        }
      }
    }
  }

  /** Does nothing on Windows, which cannot open a folder. */
  private static void syncFolderOf(Path file) throws IOException {
    if (isPosix(file)) {
      try (FileChannel folder = FileChannel.open(parent(file))) {
        folder.force(true);
      }
    }
  }

  private static boolean isPosix(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }
}
