package io.rowferry.connectors.journal;

import io.rowferry.connectors.StoreException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The records that result from applying a journal's entries. One for each store; thread-safe. */
public final class JournalState {
  private static final int MIN_CHANGES_BETWEEN_CHECKPOINTS = 64;

  /** Listing is repeated, because entries may be added or trimmed before they have been read. */
  private static final int MAX_POLLS = 10;

  private final Journal journal;
  private final TreeMap<String, String> texts = new TreeMap<>();
  private final Duration reuse;
  private boolean mayBeBehind;
  private long last;
  private long changesSinceCheckpoint;

  public JournalState(Journal journal) {
    this(journal, Duration.ZERO);
  }

  /**
   * For a journal that is slow to list.
   *
   * @param reuse how long a transaction may read without locks from its last listing. It still sees
   *     every commit of this process, and its own commit is checked against a new listing.
   */
  public JournalState(Journal journal, Duration reuse) {
    this.journal = journal;
    this.reuse = reuse;
  }

  /** Opens a view for one session. */
  public JournalLedgerStorage records() {
    return new JournalLedgerStorage(this, reuse);
  }

  synchronized boolean exists() {
    catchUp();
    return last > 0;
  }

  synchronized void create() {
    if (!exists()) {
      mayBeBehind = true;
      journal.create();
      journal.add(1, new JournalEntry(true, Map.of()).encode());
    }
  }

  synchronized SortedMap<String, String> range(String first, String end, boolean listAgain) {
    if (listAgain || mayBeBehind) {
      catchUp();
    }
    return new TreeMap<>(texts.subMap(first, end));
  }

  /** Adds the changes as one entry, provided that no expected record has changed. */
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
      mayBeBehind = true;
      if (journal.add(before + 1, entry.encode())) {
        // Trimming also frees a number. In that case the previous number is gone too.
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
   * Returns a checkpoint if that costs no more than the entries it replaces, as at the end of a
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
    mayBeBehind = true;
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      List<Long> numbers = journal.numbersFrom(last);
      if (last > 0 && !numbers.contains(last)) {
        // The entries were trimmed, or someone deleted the journal and may have started a new one.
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
        mayBeBehind = false;
        return;
      }
    }
    throw StoreException.retryable(
        "An entry is missing from the sink's ledger. If this error persists, delete the "
            + "ledger.");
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
