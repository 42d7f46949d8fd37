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

/** A file for each entry, named by its number. Once it holds no record, nothing of it is left. */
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
   * A journal that has retired begins anew at 1, so a number may come back for another entry. The
   * one that was read then counts as gone, until its reader starts from the beginning.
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

  /** A ledger on this host would be no help to an account that may not write the parts either. */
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
          // What a process was about to make an entry of when it was killed.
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
