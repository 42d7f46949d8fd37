package io.rowferry.connectors.file.columnar;

import io.rowferry.connectors.file.Storage;
import io.rowferry.connectors.file.StoredFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An in-memory storage with only the methods that formats use. It records its reads, and can be
 * made to fail.
 */
final class MemoryStorage implements Storage {
  private final Map<String, byte[]> files = new HashMap<>();
  long largestRead;
  long bytesRead;
  boolean broken;

  StoredFile add(Content content) throws IOException {
    String path = "file" + files.size();
    write(path, content);
    return find(path).orElseThrow();
  }

  byte[] bytes(StoredFile file) {
    return files.get(file.path());
  }

  @Override
  public Optional<StoredFile> find(String path) {
    return Optional.of(new StoredFile(this, path, files.get(path).length, ""));
  }

  @Override
  public InputStream read(String path, long start, long end) throws IOException {
    if (broken) {
      throw new IOException("The disk is gone.");
    }
    largestRead = Math.max(largestRead, end - start);
    bytesRead += end - start;
    return new ByteArrayInputStream(files.get(path), (int) start, (int) (end - start));
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    Path copy = Files.write(Files.createTempFile("rowferry", null), files.get(path));
    return Files.newByteChannel(copy, StandardOpenOption.DELETE_ON_CLOSE);
  }

  @Override
  public void write(String path, Content content) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    content.writeTo(out);
    files.put(path, out.toByteArray());
  }

  @Override
  public String identity() {
    return "memory";
  }

  @Override
  public boolean onOneHost() {
    return true;
  }

  @Override
  public List<StoredFile> list(String folder, boolean deep) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean createIfAbsent(String path, byte[] content) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void concatenate(String path, List<StoredFile> pieces) throws IOException {
    write(
        path,
        out -> {
          for (StoredFile piece : pieces) {
            out.write(bytes(piece));
          }
        });
  }

  @Override
  public void move(String from, String to) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void delete(String path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
