package io.rowferry.activities.verify;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Parallel;
import io.rowferry.activities.step.StorePools;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.verify.Comparison;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/**
 * Compares tables: the large ones in turn, each on every thread, and the small ones side by side.
 */
public final class ComparisonRunner {
  /** What the rows under suspicion may take of the heap, in one step. */
  public static final long MEMORY = 16L << 20;

  private ComparisonRunner() {}

  /** Of the job's tables, those whose sink names are wanted. */
  public static Comparison compare(
      Run run, Predicate<String> wanted, StorePools stores, Attempt attempt) {
    MatchedTables pairing =
        TableMatcher.open(run.job(), stores, attempt, pairer -> pairer.pair(pairer.tables(wanted)));
    AtomicReference<Comparison> total =
        new AtomicReference<>(
            pairing.unpaired().stream()
                .map(Comparison::of)
                .reduce(Comparison.NONE, Comparison::plus));
    List<TablePair> small = pairing.pairs().stream().filter(TablePair::isSmall).toList();
    int window = pairing.window();
    return VerificationReader.holding(
        run,
        stores,
        attempt,
        pairing,
        readings -> {
          pairing.pairs().stream()
              .filter(pair -> !pair.isSmall())
              .forEach(
                  pair ->
                      total.accumulateAndGet(
                          compare(pair, readings, window, MEMORY), Comparison::plus));
          int abreast = Math.max(1, Math.min(window, small.size()));
          Parallel.forEach(
              small,
              abreast,
              pair ->
                  total.accumulateAndGet(
                      compare(pair, readings, window / abreast, MEMORY / abreast),
                      Comparison::plus));
          Comparison found = requireNonNull(total.get());
          return readings.copysSnapshotLost() ? found.withSnapshotLost() : found;
        });
  }

  private static Comparison compare(
      TablePair pair, VerificationReader readings, int threads, long memory) {
    DifferenceCollector listing = new DifferenceCollector(pair, readings.rules(pair));
    return listing.result(
        new TableComparer(pair, readings, threads, memory).compare(false, listing));
  }
}
