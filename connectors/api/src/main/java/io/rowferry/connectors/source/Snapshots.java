package io.rowferry.connectors.source;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** Lets many sessions read as of one instant. Each call must be its session's first. */
public interface Snapshots {
  /**
   * Opens a snapshot that lives as long as this session, and keeps the tables from being rewritten.
   */
  String export(List<TableName> tables);

  /** Fails if the exported snapshot is lost. May be called at any time after the export. */
  void checkAlive();

  /** Reads from now on as of the snapshot. False if it is gone; the call may then be repeated. */
  boolean join(String snapshot);

  /**
   * A text that is the same for two snapshots only if nothing was committed between them. Empty
   * where the store cannot prove that. Called after the export.
   */
  default Optional<String> version() {
    return Optional.empty();
  }

  /** Whether the server gives a snapshot up after some time, whatever its holder does. */
  default boolean expires() {
    return false;
  }

  /** Whether the server has given the exported snapshot up. A new one would not last longer. */
  default boolean hasExpired() {
    return false;
  }

  /**
   * Fails if the snapshot cannot show the rows of a table that this session has read, because the
   * table was truncated, rewritten or replaced after the snapshot was taken.
   */
  default void checkNotRewritten() {}
}
