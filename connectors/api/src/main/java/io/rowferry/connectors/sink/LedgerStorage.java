package io.rowferry.connectors.sink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Named texts that are kept in the sink and commit with its rows: the ledger's storage. A read sees
 * all that is committed. Each part of a key has at most 100 ASCII characters.
 */
public interface LedgerStorage {
  boolean exist();

  /**
   * False for records that are kept elsewhere: a crash may then come between the rows and their
   * record.
   */
  default boolean commitWithRows() {
    return true;
  }

  /** Makes room for records, and commits. Harmless beside another session that does the same. */
  void create();

  Optional<String> get(Key key, Lock lock);

  /** The texts that there are of these names, by name. */
  default Map<String, String> getAll(String scope, String kind, List<String> names, Lock lock) {
    Map<String, String> texts = new HashMap<>();
    names.forEach(
        name -> get(new Key(scope, kind, name), lock).ifPresent(text -> texts.put(name, text)));
    return texts;
  }

  /** The texts of one kind by name, from {@code first} on and before {@code end}, in that order. */
  Map<String, String> range(String scope, String kind, String first, String end);

  default Map<String, String> list(String scope, String kind) {
    // Not from the empty string, which Oracle takes for NULL.
    return range(scope, kind, " ", "~");
  }

  /** Fails, for a retry to sort out, if another session has added one of them. */
  void insert(Map<Key, String> texts);

  /** Adds or replaces. */
  void put(Key key, String text);

  void delete(Key key);

  void deleteScope(String scope);

  /** A record's name. */
  record Key(String scope, String kind, String name) {}

  /** What a read keeps others from doing until the transaction ends. */
  enum Lock {
    NONE,
    /** No other session changes the record. */
    SHARED,
    /** No other session changes or locks it. */
    EXCLUSIVE
  }
}
