package io.rowferry.activities.snapshot;

/** A snapshot of a source, which stays open until it is closed here. */
public interface OpenSnapshot extends AutoCloseable {
  /** What {@link SnapshotReads#read} takes. */
  String id();

  /** Equal for two snapshots only if the source did not change between them. */
  default String instant() {
    return id();
  }

  /** Fails if the snapshot is lost, and a new one should be opened. */
  void checkAlive();

  /** Whether the server has given it up, as it would a new one. */
  default boolean hasExpired() {
    return false;
  }

  @Override
  void close();
}
