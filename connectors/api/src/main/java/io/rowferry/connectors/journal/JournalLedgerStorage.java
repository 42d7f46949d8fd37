package io.rowferry.connectors.journal;

import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.StepLocks;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * One session's optimistic transaction over a journal. It takes no locks. Instead, the commit fails
 * with a retryable error if a record that it locked or inserted has changed. A frozen attempt
 * therefore blocks nobody and needs no eviction.
 */
public final class JournalLedgerStorage implements LedgerStorage, StepLocks {
  private static final String SEPARATOR = "\t";
  private static final String AFTER_ALL = "\uffff";

  private final JournalState state;
  private final Duration reuse;
  private final Map<String, Optional<String>> expected = new HashMap<>();
  private final Map<String, Optional<String>> readWithoutLock = new HashMap<>();
  private final TreeMap<String, Optional<String>> changes = new TreeMap<>();
  private Optional<Step> step = Optional.empty();
  private OptionalLong listedAt = OptionalLong.empty();

  /** A step of a run, as {@link StepLocks#enter} names it. */
  public record Step(String runId, String name) {}

  JournalLedgerStorage(JournalState state, Duration reuse) {
    this.state = state;
    this.reuse = reuse;
  }

  /** The current step. A store names its writes after the step, to recognise them in a retry. */
  public Step step() {
    return step.orElseThrow();
  }

  @Override
  public void enter(String runId, String name) {
    step = Optional.of(new Step(runId, name));
    listedAt = OptionalLong.empty();
    readWithoutLock.clear();
  }

  @Override
  public void evict(String runId) {}

  @Override
  public boolean exist() {
    return state.exists();
  }

  @Override
  public void create() {
    state.create();
  }

  @Override
  public Optional<String> get(Key key, Lock lock) {
    String name = name(key);
    if (changes.containsKey(name)) {
      return changes.get(name);
    }
    Optional<String> text = Optional.ofNullable(committed(name, name + "\0", lock).get(name));
    if (lock != Lock.NONE) {
      expected.putIfAbsent(name, text);
    } else if (step.isPresent()) {
      readWithoutLock.putIfAbsent(name, text);
    }
    return text;
  }

  @Override
  public Map<String, String> range(String scope, String kind, String first, String end) {
    String prefix = name(new Key(scope, kind, ""));
    Map<String, String> texts = new TreeMap<>();
    between(prefix + first, prefix + end)
        .forEach((name, text) -> texts.put(name.substring(prefix.length()), text));
    return texts;
  }

  @Override
  public void insert(Map<Key, String> texts) {
    texts.forEach(
        (key, text) -> {
          if (!changes.containsKey(name(key))) {
            expected.put(name(key), Optional.empty());
          }
          put(key, text);
        });
  }

  @Override
  public void put(Key key, String text) {
    changes.put(name(key), Optional.of(text));
  }

  @Override
  public void delete(Key key) {
    changes.put(name(key), Optional.empty());
  }

  @Override
  public void deleteScope(String scope) {
    between(scope + SEPARATOR, scope + SEPARATOR + AFTER_ALL)
        .keySet()
        .forEach(name -> changes.put(name, Optional.empty()));
  }

  /**
   * Fails now if the commit would fail, or if any record that the step has read has changed. That
   * happens when a retry has already done the step. Call it just before a write that cannot be
   * undone.
   */
  public void validate() {
    Map<String, Optional<String>> read = new HashMap<>(readWithoutLock);
    read.putAll(expected);
    state.commit(read, Map.of());
  }

  /** The records that this transaction has written so far. */
  public Map<Key, String> written() {
    Map<Key, String> texts = new HashMap<>();
    changes.forEach(
        (name, text) -> {
          String[] parts = name.split(SEPARATOR, 3);
          text.ifPresent(present -> texts.put(new Key(parts[0], parts[1], parts[2]), present));
        });
    return texts;
  }

  public void commit() {
    try {
      if (!changes.isEmpty() || !expected.isEmpty()) {
        state.commit(expected, changes);
      }
    } finally {
      rollback();
    }
  }

  public void rollback() {
    listedAt = OptionalLong.empty();
    expected.clear();
    readWithoutLock.clear();
    changes.clear();
  }

  private Map<String, String> between(String first, String end) {
    Map<String, String> texts = committed(first, end, Lock.NONE);
    changes
        .subMap(first, end)
        .forEach(
            (name, text) ->
                text.ifPresentOrElse(
                    present -> texts.put(name, present), () -> texts.remove(name)));
    return texts;
  }

  private Map<String, String> committed(String first, String end, Lock lock) {
    boolean listAgain =
        lock != Lock.NONE
            || listedAt.isEmpty()
            || System.nanoTime() - listedAt.getAsLong() >= reuse.toNanos();
    Map<String, String> texts = state.range(first, end, listAgain);
    if (listAgain) {
      listedAt = OptionalLong.of(System.nanoTime());
    }
    return texts;
  }

  private static String name(Key key) {
    return key.scope() + SEPARATOR + key.kind() + SEPARATOR + key.name();
  }
}
