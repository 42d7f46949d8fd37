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
 * The equivalent of a staging table for files. Each attempt at a chunk writes its own part file
 * into the folder. The ledger records the successful part in the same commit as its chunk. A part
 * without a record is never read.
 */
final class StagingFolder {
  private static final String SCOPE = "parts";
  private static final String CREATED = "made";
  private static final String JOINED = "whole";
  private static final String PACKED = "packed";
  private static final String REPLACEMENT = "replacement";
  private static final String OVERWRITTEN = "over";
  private static final String LOAD = "load";
  private static final String CHUNK = "chunk ";

  private final Storage storage;
  private final LedgerStorage records;
  private final String name;
  private final String folder;

  /**
   * A part file or the joined file.
   *
   * @param base for a joined file that appends to a target, the target's version; otherwise empty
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

  StagingFolder(FileTables fileTables, LedgerStorage records, TableName staging) {
    this.storage = fileTables.storage();
    this.records = records;
    this.name = staging.name();
    this.folder = fileTables.workPath() + "/" + name;
  }

  boolean exists() {
    return records.get(key(CREATED), LedgerStorage.Lock.NONE).isPresent();
  }

  void create() {
    forget();
    records.put(key(CREATED), "");
  }

  /** Creates a folder whose parts are {@link PackedRows}, for a feed. */
  void createPacked() {
    forget();
    records.put(key(CREATED), PACKED);
  }

  /** Records that the parts will be the target's only rows. */
  void markAsReplacement() {
    records.put(key(CREATED), REPLACEMENT);
  }

  boolean isReplacement() {
    return records.get(key(CREATED), LedgerStorage.Lock.NONE).equals(Optional.of(REPLACEMENT));
  }

  /**
   * The target that an attempt has begun to join the parts into. It is read like {@link #joined}.
   */
  Optional<String> overwritten() {
    return records.range(SCOPE, name, OVERWRITTEN, OVERWRITTEN + "~").values().stream().findAny();
  }

  /** The commit fails if the folder has been dropped. */
  void recordOverwritten(String path) {
    requireCreated();
    records.put(key(OVERWRITTEN), path);
  }

  boolean isPacked() {
    return records.get(key(CREATED), LedgerStorage.Lock.NONE).equals(Optional.of(PACKED));
  }

  /** The name under which the rows are added to a feed. It is read like {@link #joined}. */
  Optional<String> loadName() {
    return records.range(SCOPE, name, LOAD, LOAD + "~").values().stream().findAny();
  }

  /** The commit fails if another attempt has recorded a name, or if the folder has been dropped. */
  void recordLoadName(String load) {
    requireCreated();
    records.insert(Map.of(key(LOAD), load));
  }

  /** Deletes the records of all parts. The files are deleted when the folder is dropped. */
  void forget() {
    records.list(SCOPE, name).keySet().stream()
        .filter(record -> !record.equals(CREATED))
        .forEach(record -> records.delete(key(record)));
  }

  /**
   * Deletes the files first. A record without its file is detected later, but a file without a
   * record would stay forever.
   */
  void drop() {
    StorageErrors.run(
        storage,
        () -> {
          Optional<String> target = overwritten();
          if (target.isPresent()) {
            storage.discardUnfinished(target.get());
          }
          for (StoredFile file : storage.list(folder, false)) {
            storage.delete(file.path());
          }
          storage.deleteEmptyFolder(folder);
        });
    forget();
    records.delete(key(CREATED));
  }

  String path() {
    return folder;
  }

  /** Returns a path that no other attempt uses. */
  String newPath() {
    return folder + "/" + UUID.randomUUID();
  }

  String pathOf(Part part) {
    return folder + "/" + part.name();
  }

  void add(int chunk, StoredFile file, long rows) {
    records.insert(Map.of(chunkKey(chunk), new Part(file.name(), rows, file.size(), "").text()));
  }

  /** Other rows make another load, so they must not take the file names of an earlier attempt. */
  void remove(int chunk) {
    records.delete(chunkKey(chunk));
    records.delete(key(LOAD));
  }

  /** Returns the recorded parts that still have their recorded size, in chunk order. */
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
    return joined()
        .map(Part::rows)
        .orElseGet(() -> rowsByPart().values().stream().mapToLong(Long::longValue).sum());
  }

  /**
   * Returns the file that the parts were joined into. It may already have been moved into place.
   */
  Optional<Part> joined() {
    // Use a range read, which the commit does not validate. This step adds the record itself, in
    // another transaction.
    return records.range(SCOPE, name, JOINED, JOINED + "~").values().stream()
        .findAny()
        .map(Part::parse);
  }

  /**
   * The commit fails if another attempt has recorded a joined file, or if the folder has been
   * dropped.
   */
  void recordJoined(Part joined) {
    requireCreated();
    records.insert(Map.of(key(JOINED), joined.text()));
  }

  /**
   * Deletes the record so that the parts are joined again, unless another attempt has already
   * replaced it.
   */
  void forgetJoined(Part joined) {
    if (records.get(key(JOINED), LedgerStorage.Lock.EXCLUSIVE).equals(Optional.of(joined.text()))) {
      records.delete(key(JOINED));
    }
  }

  private void requireCreated() {
    if (records.get(key(CREATED), LedgerStorage.Lock.SHARED).isEmpty()) {
      throw StoreException.retryable("The staged rows were dropped.");
    }
  }

  private LedgerStorage.Key key(String record) {
    return new LedgerStorage.Key(SCOPE, name, record);
  }

  private LedgerStorage.Key chunkKey(int chunk) {
    return key(CHUNK + String.format(Locale.ROOT, "%010d", chunk));
  }
}
