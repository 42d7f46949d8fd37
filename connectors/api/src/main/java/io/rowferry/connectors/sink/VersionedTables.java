package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/**
 * For a sink in which someone can return one table to an earlier version, while the ledger stays as
 * it is. A watermark or a stream's position is then true only for the lineage that it was stored
 * with.
 */
public interface VersionedTables extends Capability {
  /**
   * An id that changes when the table loses a commit of Rowferry's, and at no other time. It is
   * empty if the table is missing. It stays the same within a transaction, and a commit that would
   * write to another lineage fails.
   */
  Optional<String> lineage(TableName table);
}
