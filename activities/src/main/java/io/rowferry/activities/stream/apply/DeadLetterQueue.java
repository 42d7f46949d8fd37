package io.rowferry.activities.stream.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.PageReader;
import io.rowferry.connectors.change.PageWriter;
import io.rowferry.connectors.table.TableName;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One worker's dead letters: the changes that the replica has refused. If a row changes again while
 * it has a dead letter, the newer change replaces that dead letter. Replaying therefore never
 * restores an old value.
 */
final class DeadLetterQueue {
  private static final int MAX_COUNT = 10_000;

  private final ChangeFeed feed;
  private final ReplicaLedger ledger;
  private final Map<TableName, ListMultimap<String, Entry>> tables = new HashMap<>();

  /** {@code unstored} is null once the dead letter has been stored. */
  record Entry(ReplicaLedger.DeadLetter deadLetter, @Nullable DeadLetterMessage unstored) {}

  DeadLetterQueue(ChangeFeed feed, ReplicaLedger ledger, List<ReplicatedTable> own) {
    this.feed = feed;
    this.ledger = ledger;
    Set<TableName> names = own.stream().map(ReplicatedTable::name).collect(toSet());
    ledger.deadLetters().stream()
        .filter(deadLetter -> names.contains(deadLetter.table()))
        .forEach(
            deadLetter ->
                of(deadLetter.table()).put(deadLetter.key(), new Entry(deadLetter, null)));
  }

  long count() {
    return tables.values().stream().mapToLong(ListMultimap::size).sum();
  }

  boolean hasAny(TableName table) {
    return !tables.isEmpty() && !of(table).isEmpty();
  }

  List<Entry> all(TableName table) {
    return List.copyOf(of(table).values());
  }

  Optional<Entry> find(TableName table, RowKey key) {
    return hasAny(table) ? of(table).get(key.digest()).stream().findFirst() : Optional.empty();
  }

  LogEntry.Row changeOf(Entry entry) {
    DeadLetterMessage message =
        entry.unstored() == null
            ? feed.readDeadLetter(entry.deadLetter().offset())
            : entry.unstored();
    return (LogEntry.Row) PageReader.read(Base64.getDecoder().decode(message.change())).get(0);
  }

  void add(TableWriter writer, LogEntry.Row row, String cause) {
    if (count() >= MAX_COUNT) {
      throw StoreException.permanent(
          "The replica has refused "
              + MAX_COUNT
              + " changes, the last of "
              + row.table()
              + ": "
              + cause
              + ". Fix that, and start the stream again; then replay its dead letters.");
    }
    String identity = writer.identify(row);
    DeadLetterMessage message =
        new DeadLetterMessage(
            row.table().toString(),
            row.after() == null ? "delete" : PendingWrite.isPatch(row) ? "update" : "write",
            identity,
            cause,
            writer.show(row),
            Base64.getEncoder().encodeToString(PageWriter.of(row)));
    String key = writer.keyOf(row.latest()).digest();
    of(row.table())
        .put(
            key,
            new Entry(
                new ReplicaLedger.DeadLetter(-1, row.table(), key, identity, cause), message));
  }

  void remove(Entry entry) {
    of(entry.deadLetter().table()).remove(entry.deadLetter().key(), entry);
    if (entry.unstored() == null) {
      ledger.remove(entry.deadLetter());
    }
  }

  void refusedAgain(Entry entry, String cause) {
    replace(entry, entry.deadLetter().offset(), cause);
  }

  void clear(TableName table) {
    all(table).forEach(this::remove);
  }

  /** Must be called before the replica commits. */
  void storeNew() {
    List<Entry> added =
        tables.values().stream()
            .flatMap(entries -> entries.values().stream())
            .filter(entry -> entry.unstored() != null)
            .toList();
    if (added.isEmpty()) {
      return;
    }
    List<Long> numbers =
        feed.storeDeadLetters(
            added.stream().map(entry -> requireNonNull(entry.unstored())).toList());
    for (int i = 0; i < added.size(); i++) {
      replace(added.get(i), numbers.get(i), added.get(i).deadLetter().cause());
    }
  }

  private void replace(Entry entry, long number, String cause) {
    ReplicaLedger.DeadLetter old = entry.deadLetter();
    ReplicaLedger.DeadLetter stored =
        new ReplicaLedger.DeadLetter(number, old.table(), old.key(), old.row(), cause);
    ledger.put(stored);
    of(old.table()).remove(old.key(), entry);
    of(old.table()).put(old.key(), new Entry(stored, null));
  }

  private ListMultimap<String, Entry> of(TableName table) {
    return tables.computeIfAbsent(table, absent -> LinkedListMultimap.create());
  }
}
