package io.rowferry.connectors.source;

import java.util.List;
import java.util.Optional;

/**
 * For a source that cannot export a snapshot. Its snapshot lives in the transactions that began it,
 * so a session that opens later cannot join it.
 */
public interface ReadTransactions {
  /** Why no transaction could read these tables at one instant, if that is so. */
  default Optional<String> obstacle(SnapshotScope scope, List<Selection> selections) {
    return Optional.empty();
  }

  /** Why the source's writers must wait for as long as the transaction lasts, if they must. */
  default Optional<String> blocksWriters(SnapshotScope scope) {
    return Optional.empty();
  }

  /** Whether writers that must wait include those of tables that are not read. */
  default boolean blocksWholeDatabase() {
    return false;
  }

  /** Whether {@link #pauseWriters} can succeed in this store. */
  default boolean allowsManyReaders() {
    return false;
  }

  /**
   * Keeps writers from committing until this session closes, so that other sessions can all begin
   * at the same instant. False if the account may not, or the writers do not yield at once.
   */
  default boolean pauseWriters(SnapshotScope scope) {
    return false;
  }

  /** From now until it closes, the session reads one instant. Must come before its first read. */
  void begin(SnapshotScope scope);

  /** The same, as quickly as can be, while another session has paused the writers. */
  default void beginWhilePaused(SnapshotScope scope) {
    begin(scope);
  }

  /**
   * Keeps other tables from taking the names of those that are read, until the session closes. It
   * may wait for a lock, so it comes after the writers have been let go.
   *
   * @param selections needed only where the scope reads other tables than its own
   */
  default void holdTables(SnapshotScope scope, List<Selection> selections) {}

  /** Fails if the session's connection is lost. */
  void checkAlive();
}
