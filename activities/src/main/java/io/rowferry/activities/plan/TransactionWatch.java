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
 * What a short watch of the source's transactions found.
 *
 * @param stillOpen those that were open when it began, and still were when it ended
 * @param open all that were open when it ended
 */
record TransactionWatch(List<Transaction> stillOpen, List<Transaction> open) {
  private static final Duration PAUSE = Duration.ofMillis(125);
  private static final int MAX_PAUSES = 16;

  /** Most transactions end within moments, and then need not hold a watermark back. */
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

  /** Those of an earlier run's transactions that may not have ended. */
  List<Transaction> remaining(List<Transaction> earlier) {
    return remaining(earlier, open);
  }

  /** One that has left its session may live on as any of the prepared transactions. */
  private static List<Transaction> remaining(List<Transaction> earlier, List<Transaction> open) {
    Set<String> earlierIds = earlier.stream().map(Transaction::id).collect(toSet());
    Set<String> openIds = open.stream().map(Transaction::id).collect(toSet());
    boolean left = earlier.stream().anyMatch(one -> !one.prepared() && !openIds.contains(one.id()));
    return open.stream()
        .filter(one -> earlierIds.contains(one.id()) || (left && one.prepared()))
        .toList();
  }
}
