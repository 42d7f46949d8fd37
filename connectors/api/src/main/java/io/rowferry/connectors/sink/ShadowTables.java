package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Replaces a table's rows by loading a twin, which is a second table with the same definition, and
 * giving it the table's name. Each row is then written only once.
 */
public interface ShadowTables {
  /** A table and its twin. */
  record Pair(TableName table, TableName shadow) {}

  /** What a swap would lose or could not check. Empty only if the catalog proves it harmless. */
  Optional<String> whyNotSwappable(Table table);

  /** Makes the twin anew and empty, without the indexes of these names. May commit. */
  void create(Pair pair, List<String> withoutIndexes);

  /**
   * Puts all the twins in their tables' places at once. It checks the tables again, since they may
   * have changed during the load.
   *
   * @param runId the run, whose own snapshots of its source are no reason to wait
   * @return false, with nothing changed, if the rows have to be moved instead
   */
  boolean swap(String runId, List<Pair> pairs);

  /** Whether a swap commits the session's transaction, and takes effect outside any. */
  boolean swapCommits();

  /** Where a swap that commits has left the old table, until {@link #drop}. Proves the swap. */
  default Optional<TableName> displaced(TableName shadow) {
    return Optional.empty();
  }

  /** Drops the twin, or the old table that it has displaced. May commit. */
  void drop(TableName shadow);
}
