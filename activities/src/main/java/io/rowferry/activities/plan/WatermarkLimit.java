package io.rowferry.activities.plan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.OpenTransactions.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Decides how far a watermark may move. An open transaction may still commit a row below the
 * highest value that a run has read. That value is therefore saved only after a run has copied an
 * instant at which all those transactions had ended.
 */
final class WatermarkLimit {
  private static final int MAX_NAMED = 3;

  private final Supplier<Optional<TransactionWatch>> watch;
  private final boolean readsEarlierInstant;

  /** The first call of {@link #next} watches the transactions, for all tables at once. */
  WatermarkLimit(
      Supplier<OpenTransactions> transactions, SinkSession sink, boolean readsEarlierInstant) {
    this.readsEarlierInstant = readsEarlierInstant;
    this.watch =
        Suppliers.memoize(
            () -> {
              // End the sink's transaction, which the watch would see on a shared server. It wrote
              // nothing.
              sink.rollback();
              return TransactionWatch.of(transactions.get());
            });
  }

  /** Returns the next watermark. If it is held back, {@code held} receives the reason. */
  StoredWatermark next(StoredWatermark last, String highest, Consumer<String> held) {
    if (watch.get().isEmpty()) {
      held.accept("the source gave no current list of its open transactions");
      return last;
    }
    TransactionWatch found = watch.get().get();
    List<Transaction> stillOpen = found.stillOpen();
    if (readsEarlierInstant) {
      held.accept("transactions may have been open when the source's snapshot was exported");
      return last.candidate() != null
          ? last
          : new StoredWatermark(last.value(), highest, stillOpen);
    }
    if (stillOpen.isEmpty()) {
      return StoredWatermark.at(highest);
    }
    held.accept(
        "transactions are open in the source ("
            + stillOpen.stream().limit(MAX_NAMED).map(Transaction::owner).collect(joining(", "))
            + (stillOpen.size() > MAX_NAMED ? " and others)" : ")"));
    if (last.candidate() == null) {
      return new StoredWatermark(last.value(), highest, stillOpen);
    }
    List<Transaction> awaited = found.remaining(last.awaited());
    return awaited.isEmpty()
        ? new StoredWatermark(WatermarkValues.lower(last.candidate(), highest), highest, stillOpen)
        : new StoredWatermark(last.value(), last.candidate(), awaited);
  }
}
