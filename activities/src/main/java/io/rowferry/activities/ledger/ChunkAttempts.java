package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import java.util.List;
import java.util.Optional;

/** Counts the attempts at each chunk, in a sink that has {@link ChunkOverwrite}. */
public final class ChunkAttempts {
  private static final String KIND = "attempts";

  private final SinkSession sink;
  private final String runId;

  /**
   * A chunk's attempts.
   *
   * @param sinceEmptied the number of attempts whose rows may be in the table
   */
  record StoredAttempts(int all, int sinceEmptied, boolean finished) {}

  public ChunkAttempts(SinkSession sink, String runId) {
    this.sink = sink;
    this.runId = runId;
  }

  /**
   * Commits a new attempt, which invalidates the earlier ones, and begins its transaction. Returns
   * empty if the chunk is finished or its table was started over.
   */
  public Optional<ChunkOverwrite.ChunkAttempt> begin(TablePlan table, int chunk, long epoch) {
    Leases leases = new Leases(sink, runId);
    StoredAttempts before = count(chunk);
    if (before.finished() || leases.fence(table) != epoch) {
      return Optional.empty();
    }
    StoredAttempts own = new StoredAttempts(before.all() + 1, before.sinceEmptied() + 1, false);
    put(chunk, own);
    sink.commit();
    if (!count(chunk).equals(own) || leases.fence(table) != epoch) {
      throw StoreException.retryable("Another attempt has taken the chunk over.");
    }
    return Optional.of(
        new ChunkOverwrite.ChunkAttempt(runId, chunk, own.all(), own.sinceEmptied() > 1));
  }

  /** Call it in the transaction that records the chunk. */
  public void finish(int chunk) {
    StoredAttempts own = count(chunk);
    put(chunk, new StoredAttempts(own.all(), own.sinceEmptied(), true));
  }

  /** Call it in the transaction that empties the table. */
  public void forget(TablePlan table) {
    if (sink.has(ChunkOverwrite.class)) {
      for (int chunk = table.firstChunk(); chunk < table.firstChunk() + table.chunks(); chunk++) {
        StoredAttempts count = count(chunk);
        if (count.sinceEmptied() > 0) {
          put(chunk, new StoredAttempts(count.all(), 0, false));
        }
      }
    }
  }

  public boolean anyRepeated(TablePlan table) {
    return counts(table).stream().anyMatch(count -> count.sinceEmptied() > 1);
  }

  /** Whether the table may have rows of an attempt that did not finish. */
  public boolean anyUnfinished(TablePlan table) {
    return counts(table).stream()
        .anyMatch(count -> count.sinceEmptied() > (count.finished() ? 1 : 0));
  }

  private List<StoredAttempts> counts(TablePlan table) {
    return !sink.has(ChunkOverwrite.class)
        ? List.of()
        : sink
            .records()
            .range(
                runId,
                KIND,
                LedgerText.name(table.firstChunk()),
                LedgerText.name(table.firstChunk() + table.chunks()))
            .values()
            .stream()
            .map(text -> LedgerFormat.read(text, StoredAttempts.class))
            .toList();
  }

  private StoredAttempts count(int chunk) {
    return sink.records()
        .get(
            new LedgerStorage.Key(runId, KIND, LedgerText.name(chunk)),
            LedgerStorage.Lock.EXCLUSIVE)
        .map(text -> LedgerFormat.read(text, StoredAttempts.class))
        .orElse(new StoredAttempts(0, 0, false));
  }

  private void put(int chunk, StoredAttempts count) {
    sink.records()
        .put(new LedgerStorage.Key(runId, KIND, LedgerText.name(chunk)), LedgerFormat.write(count));
  }
}
