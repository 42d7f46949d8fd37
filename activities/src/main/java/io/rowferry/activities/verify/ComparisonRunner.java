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
    MatchedTables matched =
        TableMatcher.open(
            run.job(), stores, attempt, matcher -> matcher.pair(matcher.tables(wanted)));
    AtomicReference<Comparison> total =
        new AtomicReference<>(
            matched.unpaired().stream()
                .map(Comparison::of)
                .reduce(Comparison.NONE, Comparison::plus));
    List<TablePair> small = matched.pairs().stream().filter(TablePair::isSmall).toList();
    int window = matched.window();
    return VerificationReader.holding(
        run,
        stores,
        attempt,
        matched,
        sideReader -> {
          matched.pairs().stream()
              .filter(pair -> !pair.isSmall())
              .forEach(
                  pair ->
                      total.accumulateAndGet(
                          compare(pair, sideReader, window, MEMORY), Comparison::plus));
          int parallel = Math.max(1, Math.min(window, small.size()));
          Parallel.forEach(
              small,
              parallel,
              pair ->
                  total.accumulateAndGet(
                      compare(pair, sideReader, window / parallel, MEMORY / parallel),
                      Comparison::plus));
          Comparison found = requireNonNull(total.get());
          return sideReader.copySnapshotLost() ? found.withSnapshotLost() : found;
        });
  }

  private static Comparison compare(
      TablePair pair, VerificationReader sideReader, int threads, long memory) {
    DifferenceCollector listing = new DifferenceCollector(pair, sideReader.converter(pair));
    return listing.result(
        new TableComparer(pair, sideReader, threads, memory).compare(false, listing));
  }
}
