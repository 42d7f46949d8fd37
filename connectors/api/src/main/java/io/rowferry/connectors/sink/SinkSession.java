package io.rowferry.connectors.sink;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * A session that writes. All its writes form one transaction until {@link #commit}. Every sink can
 * load rows and keep a ledger. The other interfaces of this package are {@link #capabilities}.
 */
public interface SinkSession extends Session {
  /** How many sessions can usefully write at once. */
  default int maxWriters() {
    return Integer.MAX_VALUE;
  }

  /** How many chunks can usefully be loaded at once. Some stores let only appends overlap. */
  default int maxLoaders() {
    return maxWriters();
  }

  LedgerStorage records();

  StepLocks locks();

  DdlGenerator ddlGenerator();

  /**
   * An id that differs from that of any earlier table, file or topic with the same name. It may
   * also change when the table is altered. Empty if the table is missing or the store has no such
   * ids.
   */
  default Optional<String> tableId(TableName table) {
    return find(SinkTables.class).flatMap(tables -> tables.id(table));
  }

  /** The {@link #tableId} of each table, in the same order. */
  default List<Optional<String>> tableIds(List<TableName> tables) {
    return tables.stream().map(this::tableId).toList();
  }

  /** False if the types are known only from a generic driver, which may not report every limit. */
  default boolean knowsExactTypes() {
    return true;
  }

  /** Creates the table now, in a store that would otherwise create it at the first write. */
  default void createImplicitly(TableName table) {}

  /**
   * Writes every row exactly, using the store's bulk loader, or throws.
   *
   * @return the number of rows
   */
  long load(TableName table, List<Column> columns, RowStream rows);

  void commit();

  /**
   * Commits without waiting for the disk. A crash may undo the transaction, but never a part of it.
   */
  default void commitLazily() {
    commit();
  }

  /** Commits and waits for the disk, even if the server's default for this session is not to. */
  default void commitDurably() {
    commit();
  }

  void rollback();
}
