package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import java.util.Optional;

/**
 * Wraps a storage for one session. After {@link #stop}, reads fail at once, even in the middle of a
 * long file.
 */
final class CancellableStorage implements Storage {
  private final Storage storage;
  private volatile boolean stopped;

  CancellableStorage(Storage storage) {
    this.storage = storage;
  }

  void stop() {
    stopped = true;
  }

  @Override
  public InputStream read(String path, long start, long end) throws IOException {
    check();
    return new FilterInputStream(storage.read(path, start, end)) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        check();
        return in.read(into, offset, length);
      }
    };
  }

  @Override
  public Optional<StoredFile> find(String path) throws IOException {
    return storage.find(path).map(this::own);
  }

  @Override
  public List<StoredFile> list(String folder, boolean recursive) throws IOException {
    return storage.list(folder, recursive).stream().map(this::own).toList();
  }

  @Override
  public boolean isFolder(String path) throws IOException {
    return storage.isFolder(path);
  }

  @Override
  public void checkWritable(String path) throws IOException {
    storage.checkWritable(path);
  }

  @Override
  public String identity() {
    return storage.identity();
  }

  @Override
  public boolean onOneHost() {
    return storage.onOneHost();
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return storage.open(path);
  }

  @Override
  public void write(String path, Content content) throws IOException {
    storage.write(path, content);
  }

  @Override
  public boolean createIfAbsent(String path, byte[] content) throws IOException {
    return storage.createIfAbsent(path, content);
  }

  @Override
  public void concatenate(String path, List<StoredFile> inputs) throws IOException {
    storage.concatenate(path, inputs);
  }

  @Override
  public boolean canAppend() {
    return storage.canAppend();
  }

  @Override
  public void append(String path, List<StoredFile> inputs) throws IOException {
    check();
    storage.append(path, inputs);
  }

  @Override
  public boolean prefersConcatenatingOver(String path, long size) throws IOException {
    return storage.prefersConcatenatingOver(path, size);
  }

  @Override
  public void concatenateOver(String path, List<StoredFile> inputs, StorageErrors.Action lastCheck)
      throws IOException {
    check();
    storage.concatenateOver(
        path,
        inputs,
        () -> {
          lastCheck.run();
          check();
        });
  }

  @Override
  public void discardUnfinished(String path) throws IOException {
    storage.discardUnfinished(path);
  }

  @Override
  public void move(String from, String to) throws IOException {
    check();
    storage.move(from, to);
  }

  @Override
  public boolean moveIfUnchanged(String from, String to, Optional<StoredFile> expected)
      throws IOException {
    check();
    return storage.moveIfUnchanged(from, to, expected);
  }

  @Override
  public String changeMarker(String path) throws IOException {
    return storage.changeMarker(path);
  }

  @Override
  public void delete(String path) throws IOException {
    storage.delete(path);
  }

  @Override
  public void deleteEmptyFolder(String folder) throws IOException {
    storage.deleteEmptyFolder(folder);
  }

  /** Does nothing, because the wrapped storage outlives the session. */
  @Override
  public void close() {}

  private StoredFile own(StoredFile file) {
    return new StoredFile(this, file.path(), file.size(), file.version());
  }

  private void check() {
    if (stopped) {
      throw StoreException.retryable("Stopped.");
    }
  }
}
