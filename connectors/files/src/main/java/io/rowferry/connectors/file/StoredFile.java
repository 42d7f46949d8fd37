package io.rowferry.connectors.file;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;

/**
 * A file's metadata at the time that it was found.
 *
 * @param version a value that changes with the content, such as a modification time or an ETag. It
 *     has no line break.
 */
public record StoredFile(Storage storage, String path, long size, String version) {
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public String sizeAndVersion() {
    return size + "-" + version;
  }

  public InputStream read(long start, long end) throws IOException {
    return storage.read(path, start, end);
  }

  public SeekableByteChannel open() throws IOException {
    return storage.open(path);
  }
}
