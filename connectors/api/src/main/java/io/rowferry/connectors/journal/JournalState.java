package io.rowferry.connectors.journal;

import io.rowferry.connectors.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a journal's entries add up to. One for each open store; safe for any thread. */
public final class JournalState {
  private static final int MIN_CHANGES_BETWEEN_CHECKPOINTS = 64;

  /** Entries may be added and trimmed between a listing and the reads that follow it. */
  private static final int MAX_POLLS = 10;

  private final Journal journal;
  private final TreeMap<String, String> texts = new TreeMap<>();
  private long last;
  private long changesSinceCheckpoint;

  public JournalState(Journal journal) {
    this.journal = journal;
  }

  /** A session's view. */
  public JournalLedgerStorage records() {
    return new JournalLedgerStorage(this);
  }

  synchronized boolean exists() {
    catchUp();
    return last > 0;
  }

  synchronized void create() {
    if (!exists()) {
      journal.create();
      journal.add(1, new JournalEntry(true, Map.of()).encode());
    }
  }

  synchronized SortedMap<String, String> range(String first, String end) {
    catchUp();
    return new TreeMap<>(texts.subMap(first, end));
  }

  /** Adds the changes as one entry, provided that each expected record is still as it was seen. */
  synchronized void commit(
      Map<String, Optional<String>> expected, Map<String, Optional<String>> changes) {
    while (true) {
      catchUp();
      expected.forEach(
          (key, text) -> {
            if (!text.equals(Optional.ofNullable(texts.get(key)))) {
              throw StoreException.retryable("Another session wrote to the ledger first.");
            }
          });
      if (changes.isEmpty()) {
        return;
      }
      JournalEntry entry = entryFor(changes);
      long before = last;
      if (journal.add(before + 1, entry.encode())) {
        // A number is also free once it has been trimmed, and then so has the one before it.
        if (before > 0 && !journal.numbersFrom(before).contains(before)) {
          catchUp();
          if (!changes.entrySet().stream()
              .allMatch(
                  change ->
                      change.getValue().equals(Optional.ofNullable(texts.get(change.getKey()))))) {
            throw StoreException.retryable("The ledger moved on during a commit.");
          }
        } else if (entry.checkpoint()) {
          journal.trim(before + 1);
          if (entry.changes().isEmpty()) {
            journal.retire(before + 1);
          }
        }
        return;
      }
    }
  }

  /**
   * A whole entry where that costs no more than the entries that it replaces, as at the end of a
   * run.
   */
  private JournalEntry entryFor(Map<String, Optional<String>> changes) {
    long deletions = changes.values().stream().filter(Optional::isEmpty).count();
    if (2 * deletions < texts.size()
        && changesSinceCheckpoint < Math.max(MIN_CHANGES_BETWEEN_CHECKPOINTS, texts.size())) {
      return new JournalEntry(false, changes);
    }
    Map<String, Optional<String>> all = new HashMap<>();
    texts.forEach((key, text) -> all.put(key, Optional.of(text)));
    all.putAll(changes);
    all.values().removeIf(Optional::isEmpty);
    return new JournalEntry(true, all);
  }

  private void catchUp() {
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      List<Long> numbers = journal.numbersFrom(last);
      if (last > 0 && !numbers.contains(last)) {
        // Trimmed, or removed by hand and perhaps begun anew.
        last = 0;
        texts.clear();
        continue;
      }
      for (long number : numbers) {
        Optional<JournalEntry> entry =
            number <= last ? Optional.empty() : journal.read(number).map(JournalEntry::decode);
        if (entry.isPresent() && (entry.get().checkpoint() || (last > 0 && number == last + 1))) {
          apply(entry.get());
          last = number;
        }
      }
      if (numbers.isEmpty() || last == numbers.get(numbers.size() - 1)) {
        return;
      }
    }
    throw StoreException.retryable(
        "The sink's ledger lacks an entry. If that lasts, remove the ledger.");
  }

  private void apply(JournalEntry entry) {
    changesSinceCheckpoint =
        entry.checkpoint() ? 0 : changesSinceCheckpoint + entry.changes().size();
    if (entry.checkpoint()) {
      texts.clear();
    }
    entry
        .changes()
        .forEach(
            (key, text) ->
                text.ifPresentOrElse(present -> texts.put(key, present), () -> texts.remove(key)));
  }
}
