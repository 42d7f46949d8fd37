package io.rowferry.activities.plan;

import static java.util.stream.Collectors.toSet;

import com.google.common.util.concurrent.Uninterruptibles;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.OpenTransactions.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The result of watching the source's transactions briefly.
 *
 * @param stillOpen those that were open from the start of the watch to its end
 * @param open all that were open at its end
 */
record TransactionWatch(List<Transaction> stillOpen, List<Transaction> open) {
  private static final Duration PAUSE = Duration.ofMillis(125);
  private static final int MAX_PAUSES = 16;

  /** Waits up to two seconds. Most transactions end by then and need not hold a watermark back. */
  static Optional<TransactionWatch> of(OpenTransactions transactions) {
    Optional<TransactionWatch> watch =
        transactions.list().map(open -> new TransactionWatch(open, open));
    for (int pauses = 0;
        pauses < MAX_PAUSES && watch.isPresent() && !watch.get().stillOpen.isEmpty();
        pauses++) {
      Uninterruptibles.sleepUninterruptibly(PAUSE);
      Optional<List<Transaction>> open = transactions.list();
      if (open.isEmpty()) {
        break;
      }
      watch =
          Optional.of(
              new TransactionWatch(remaining(watch.get().stillOpen, open.get()), open.get()));
    }
    return watch;
  }

  /** Returns those of an earlier run's transactions that may still be open. */
  List<Transaction> remaining(List<Transaction> earlier) {
    return remaining(earlier, open);
  }

  /** A transaction that has left its session may have become any of the prepared transactions. */
  private static List<Transaction> remaining(List<Transaction> earlier, List<Transaction> open) {
    Set<String> earlierIds = earlier.stream().map(Transaction::id).collect(toSet());
    Set<String> openIds = open.stream().map(Transaction::id).collect(toSet());
    boolean left = earlier.stream().anyMatch(one -> !one.prepared() && !openIds.contains(one.id()));
    return open.stream()
        .filter(one -> earlierIds.contains(one.id()) || (left && one.prepared()))
        .toList();
  }
}
