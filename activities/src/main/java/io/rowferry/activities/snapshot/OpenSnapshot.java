package io.rowferry.activities.snapshot;

/** A snapshot of a source. It stays open until {@link #close}. */
public interface OpenSnapshot extends AutoCloseable {
  /** The id to pass to {@link SnapshotReads#read}. */
  String id();

  /** Equal for two snapshots only if the source did not change between them. */
  default String instant() {
    return id();
  }

  /** Fails if the snapshot is lost, and a new one should be opened. */
  void checkAlive();

  /** Whether the server has discarded it. A new snapshot would expire too. */
  default boolean hasExpired() {
    return false;
  }

  @Override
  void close();
}
