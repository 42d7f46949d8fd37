package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * What stands for a staging table: a folder with a part from each attempt at a chunk, and records
 * of the winners, which commit with their chunks' own. A part that has no record is never read.
 */
final class StagingFolder {
  private static final String SCOPE = "parts";
  private static final String MADE = "made";
  private static final String WHOLE = "whole";
  private static final String CHUNK = "chunk ";

  private final Storage storage;
  private final LedgerStorage records;
  private final String name;
  private final String folder;

  /**
   * A file in the folder.
   *
   * @param base for a whole that adds to a file, that file's version; else empty
   */
  record Part(String name, long rows, long size, String base) {
    static Part parse(String text) {
      String[] words = text.split(" ", 4);
      return new Part(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]), words[3]);
    }

    String text() {
      return name + " " + rows + " " + size + " " + base;
    }
  }

  StagingFolder(FileTables place, LedgerStorage records, TableName staging) {
    this.storage = place.storage();
    this.records = records;
    this.name = staging.name();
    this.folder = place.workPath() + "/" + name;
  }

  boolean exists() {
    return records.get(key(MADE), LedgerStorage.Lock.NONE).isPresent();
  }

  void create() {
    forget();
    records.put(key(MADE), "");
  }

  /** Forgets the rows. Their files go when the stage is dropped. */
  void forget() {
    records.list(SCOPE, name).keySet().stream()
        .filter(record -> !record.equals(MADE))
        .forEach(record -> records.delete(key(record)));
  }

  /** The files go first: a record without its file is found out, a file without one is not. */
  void drop() {
    StorageErrors.run(
        storage,
        () -> {
          for (StoredFile file : storage.list(folder, false)) {
            storage.delete(file.path());
          }
          storage.deleteEmptyFolder(folder);
        });
    forget();
    records.delete(key(MADE));
  }

  /** A path that no other attempt has. */
  String newPath() {
    return folder + "/" + UUID.randomUUID();
  }

  String pathOf(Part part) {
    return folder + "/" + part.name();
  }

  void add(int chunk, StoredFile file, long rows) {
    records.insert(Map.of(chunkKey(chunk), new Part(file.name(), rows, file.size(), "").text()));
  }

  void remove(int chunk) {
    records.delete(chunkKey(chunk));
  }

  /** The winners that are still as they were written, in their chunks' order. */
  Map<StoredFile, Long> rowsByPart() {
    Map<String, StoredFile> present = new HashMap<>();
    StorageErrors.call(storage, () -> storage.list(folder, false))
        .forEach(file -> present.put(file.name(), file));
    Map<StoredFile, Long> parts = new LinkedHashMap<>();
    for (String text : records.range(SCOPE, name, CHUNK, CHUNK + "~").values()) {
      Part part = Part.parse(text);
      StoredFile file = present.get(part.name());
      if (file != null && file.size() == part.size()) {
        parts.put(file, part.rows());
      }
    }
    return parts;
  }

  int chunks() {
    return records.range(SCOPE, name, CHUNK, CHUNK + "~").size();
  }

  long rows() {
    return whole()
        .map(Part::rows)
        .orElseGet(() -> rowsByPart().values().stream().mapToLong(Long::longValue).sum());
  }

  /** The file that the parts were joined into. It may have been moved into place since. */
  Optional<Part> whole() {
    // As a range, which does not count as read: the step itself adds it, in another transaction.
    return records.range(SCOPE, name, WHOLE, WHOLE + "~").values().stream()
        .findAny()
        .map(Part::parse);
  }

  /** The commit fails if another attempt has recorded one, or the stage has been dropped. */
  void addWhole(Part whole) {
    if (records.get(key(MADE), LedgerStorage.Lock.SHARED).isEmpty()) {
      throw StoreException.retryable("The staged rows were dropped.");
    }
    records.insert(Map.of(key(WHOLE), whole.text()));
  }

  /** Has the parts joined anew, unless another attempt has already done so. */
  void forgetWhole(Part whole) {
    if (records.get(key(WHOLE), LedgerStorage.Lock.EXCLUSIVE).equals(Optional.of(whole.text()))) {
      records.delete(key(WHOLE));
    }
  }

  private LedgerStorage.Key key(String record) {
    return new LedgerStorage.Key(SCOPE, name, record);
  }

  private LedgerStorage.Key chunkKey(int chunk) {
    return key(CHUNK + String.format(Locale.ROOT, "%010d", chunk));
  }
}
