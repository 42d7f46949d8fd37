package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Lets many sessions read one instant. A session must export or join before it does anything else.
 */
public interface Snapshots extends Capability {
  /** Opens a snapshot that lasts as long as this session, and locks the tables against rewrites. */
  String export(List<TableName> tables);

  /** Fails if the exported snapshot is lost. May be called at any time after the export. */
  void checkAlive();

  /**
   * Makes the session read the snapshot. Returns false if it is gone; the call may then be
   * repeated.
   */
  boolean join(String snapshot);

  /**
   * Identifies the exported state. Two snapshots have the same version only if nothing was
   * committed between them. Empty if the store cannot prove that.
   */
  default Optional<String> version() {
    return Optional.empty();
  }

  /** Whether the server discards a snapshot after some time, even while it is held. */
  default boolean expires() {
    return false;
  }

  /** Whether the server has discarded the exported snapshot. A new one would expire too. */
  default boolean hasExpired() {
    return false;
  }

  /** Tells the user how to make the server keep snapshots longer, in one sentence. */
  default String expiryAdvice() {
    return "Make the server keep snapshots for the length of the copy.";
  }

  /**
   * Fails if a table that this session has read was truncated, rewritten or replaced after the
   * snapshot was taken. The snapshot cannot show such a table's rows.
   */
  default void checkNotRewritten() {}
}
