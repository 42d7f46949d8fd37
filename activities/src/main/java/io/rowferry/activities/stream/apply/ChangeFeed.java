package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.LogEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a transport delivers to one {@link ApplyWorker}, in the source's order. They
 * come in pages. The worker calls {@link #advance} once for each entry of a page, and then polls
 * for the next page. Entries have numbers that never decrease.
 */
public interface ChangeFeed extends AutoCloseable {

  /** Opens feeds. A worker opens a new one after each rollback. */
  interface Factory {
    /** The ledger belongs to the worker's own session. */
    ChangeFeed open(ReplicaLedger ledger, int worker, int workers, WorkerPosition from);
  }

  /** False once the worker must roll back and open a new feed. */
  default boolean isOpen() {
    return true;
  }

  /**
   * The next page, or an empty list if none arrives soon.
   *
   * @param canCommit whether the worker has whole transactions to commit, and so should not wait
   */
  List<LogEntry> poll(boolean canCommit);

  /** Whether the worker has applied this entry, the page's next one, before it opened the feed. */
  boolean isApplied(LogEntry entry);

  /** Steps past this entry, the page's next one. */
  void advance(LogEntry entry);

  /** The number of the first entry that has not been applied. */
  long next();

  /** Called in each transaction of the replica, just before it commits. */
  default @Nullable SourceCheckpoint checkpoint() {
    return null;
  }

  /** Called once the replica has committed this position. */
  default void committed(WorkerPosition position) {}

  /** Whether a later feed may deliver again an entry that comes before this log position. */
  default boolean mayRepeatBefore(String order) {
    return false;
  }

  /** Stores dead letters no later than the replica's next commit. Returns a number for each. */
  List<Long> storeDeadLetters(List<DeadLetterMessage> messages);

  DeadLetterMessage readDeadLetter(long number);

  @Override
  void close();
}
