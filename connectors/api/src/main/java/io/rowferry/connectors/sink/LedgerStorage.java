package io.rowferry.connectors.sink;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A key-value store in the sink that holds the ledger. Its records commit together with the sink's
 * rows, and a read sees everything that is committed. Each part of a key has at most 100 ASCII
 * characters.
 */
public interface LedgerStorage {
  boolean exist();

  /**
   * False if the records are stored elsewhere, so that a crash can leave rows without their record.
   */
  default boolean commitWithRows() {
    return true;
  }

  /** Creates the storage and commits. Several sessions may call it at once. */
  void create();

  Optional<String> get(Key key, Lock lock);

  /** Reads the records with these names. The result omits those that do not exist. */
  default Map<String, String> getAll(String scope, String kind, List<String> names, Lock lock) {
    Map<String, String> texts = new HashMap<>();
    names.forEach(
        name -> get(new Key(scope, kind, name), lock).ifPresent(text -> texts.put(name, text)));
    return texts;
  }

  /**
   * Reads the records of one kind, ordered by name, from {@code first} up to but excluding {@code
   * end}.
   */
  Map<String, String> range(String scope, String kind, String first, String end);

  default Map<String, String> list(String scope, String kind) {
    // The range starts at a blank, because Oracle treats the empty string as NULL.
    return range(scope, kind, " ", "~");
  }

  /** Adds records. Fails with a retryable error if another session has added one of them. */
  void insert(Map<Key, String> texts);

  /** Adds or replaces. */
  void put(Key key, String text);

  /** Like {@link #put} for each name, but with few statements if most are new or unchanged. */
  default void putAll(String scope, String kind, Map<String, String> texts) {
    Map<String, String> stored = getAll(scope, kind, List.copyOf(texts.keySet()), Lock.NONE);
    Map<Key, String> added = new LinkedHashMap<>();
    texts.forEach(
        (name, text) -> {
          if (!stored.containsKey(name)) {
            added.put(new Key(scope, kind, name), text);
          } else if (!text.equals(stored.get(name))) {
            put(new Key(scope, kind, name), text);
          }
        });
    insert(added);
  }

  void delete(Key key);

  default void deleteAll(String scope, String kind, List<String> names) {
    names.forEach(name -> delete(new Key(scope, kind, name)));
  }

  void deleteScope(String scope);

  /** A record's name. */
  record Key(String scope, String kind, String name) {}

  /** The lock that a read holds until the transaction ends. */
  enum Lock {
    NONE,
    /** No other session changes the record. */
    SHARED,
    /** No other session changes or locks it. */
    EXCLUSIVE
  }
}
