package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.Journal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Stores the ledger's journal in a folder, with one numbered file for each entry. The folder is
 * deleted when the journal has no records left.
 */
public final class FileJournal implements Journal {
  private static final Pattern ENTRY = Pattern.compile("\\d{1,18}");

  private final Storage storage;
  private final String workPath;
  private final String folder;
  private final Map<Long, String> listed = new HashMap<>();
  private final TreeMap<Long, String> seen = new TreeMap<>();

  public FileJournal(Storage storage, String workPath) {
    this.storage = storage;
    this.workPath = workPath;
    this.folder = workPath + "/ledger";
  }

  /**
   * A retired journal starts again at 1, so a number can be reused for a different entry. If an
   * entry has changed since it was read, it is reported as missing until the reader starts again
   * from the beginning.
   */
  @Override
  public synchronized List<Long> numbersFrom(long number) {
    listed.clear();
    for (StoredFile file : StorageErrors.call(storage, () -> storage.list(folder, false))) {
      if (ENTRY.matcher(file.name()).matches()) {
        listed.put(Long.valueOf(file.name()), file.version());
      }
    }
    (number == 0 ? seen : seen.headMap(number)).clear();
    String version = seen.get(number);
    long first = version == null || version.equals(listed.get(number)) ? number : number + 1;
    return listed.keySet().stream().filter(other -> other >= first).sorted().toList();
  }

  @Override
  public synchronized Optional<byte[]> read(long number) {
    return StorageErrors.call(
        storage,
        () -> {
          Optional<StoredFile> file = storage.find(path(number));
          if (file.isEmpty()) {
            return Optional.empty();
          }
          try (InputStream in = file.get().read(0, file.get().size())) {
            byte[] entry = in.readAllBytes();
            seen.put(number, listed.getOrDefault(number, ""));
            return Optional.of(entry);
          } catch (NoSuchFileException trimmed) {
            return Optional.empty();
          }
        });
  }

  /**
   * Turns DENIED into a permanent error. Moving the ledger to this host would not help, because the
   * account could not write the part files either.
   */
  @Override
  public boolean add(long number, byte[] entry) {
    try {
      return StorageErrors.call(storage, () -> storage.createIfAbsent(path(number), entry));
    } catch (StoreException e) {
      throw e.kind() == StoreException.Kind.DENIED ? StoreException.permanent(e.reason()) : e;
    }
  }

  @Override
  public void trim(long number) {
    StorageErrors.run(
        storage,
        () -> {
          for (long older : numbers().filter(other -> other < number).sorted().toList()) {
            storage.delete(path(older));
          }
        });
  }

  @Override
  public void retire(long number) {
    StorageErrors.run(
        storage,
        () -> {
          storage.delete(path(number));
          // Delete the temporary files that killed processes left while adding an entry.
          for (StoredFile file : storage.list(folder, false)) {
            if (!ENTRY.matcher(file.name()).matches()) {
              storage.delete(file.path());
            }
          }
          storage.deleteEmptyFolder(folder);
          storage.deleteEmptyFolder(workPath);
        });
  }

  private Stream<Long> numbers() throws IOException {
    return storage.list(folder, false).stream()
        .map(StoredFile::name)
        .filter(ENTRY.asMatchPredicate())
        .map(Long::valueOf);
  }

  private String path(long number) {
    return folder + "/" + number;
  }
}
