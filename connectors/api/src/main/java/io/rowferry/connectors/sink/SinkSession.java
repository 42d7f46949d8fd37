package io.rowferry.connectors.sink;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A session that writes. All its writes form one transaction until {@link #commit}. Every sink can
 * load rows and keep a ledger. The other interfaces of this package are {@link #capabilities}.
 */
public interface SinkSession extends Session {
  /** How many sessions can usefully write at once. */
  default int maxWriters() {
    return Integer.MAX_VALUE;
  }

  Set<Ability> abilities();

  LedgerStorage records();

  StepLocks locks();

  DdlGenerator ddlGenerator();

  default SinkTables tables() {
    throw lacks(Ability.TABLES);
  }

  /**
   * An id that differs from that of any earlier table, file or topic with the same name. It may
   * also change when the table is altered. Empty if the table is missing or the store has no such
   * ids.
   */
  default Optional<String> tableId(TableName table) {
    return tables().id(table);
  }

  /** False if the types are known only from a generic driver, which may not report every limit. */
  default boolean knowsExactTypes() {
    return true;
  }

  /** Creates the table now, in a store that would otherwise create it at the first write. */
  default void createImplicitly(TableName table) {}

  default Constraints constraints() {
    return new NoConstraints();
  }

  default Staging staging() {
    throw lacks(Ability.STAGING);
  }

  /** Present in a store that can swap a loaded table in for another. */
  default Optional<ShadowTables> twins() {
    return Optional.empty();
  }

  default Merging merging() {
    throw lacks(Ability.MERGING);
  }

  /**
   * Writes every row exactly, using the store's bulk loader, or throws.
   *
   * @return the number of rows
   */
  long load(TableName table, List<Column> columns, RowStream rows);

  /** Present in a store whose tables can follow a stream of changes. */
  default Optional<RowEditor> edits() {
    return Optional.empty();
  }

  default Optional<WireWriter> wire() {
    return Optional.empty();
  }

  /** Present in a store that keeps rows as soon as they are written. */
  default Optional<ChunkOverwrite> rewriting() {
    return Optional.empty();
  }

  /** Writes with the triggers and foreign keys that a copy sets aside. The work must not commit. */
  default void enforcing(Runnable work) {
    work.run();
  }

  /** Runs a statement of {@link DdlGenerator}'s. */
  default void execute(String statement) {
    throw lacks(Ability.TABLES);
  }

  /** Runs the user's own statement, with triggers and foreign keys at work as they usually are. */
  default void executeForUser(String statement) {
    throw lacks(Ability.USER_SQL);
  }

  /**
   * Runs the work; if it throws, only its own writes are undone. A store that keeps rejects must
   * override it.
   */
  default void undoOnFailure(Runnable work) {
    work.run();
  }

  void commit();

  /**
   * Commits without waiting for the disk. A crash may undo the transaction, but never a part of it.
   */
  default void commitLazily() {
    commit();
  }

  void rollback();

  private static UnsupportedOperationException lacks(Ability ability) {
    return new UnsupportedOperationException("This sink lacks " + ability);
  }

  /** Writes what a like engine's wire reader gave. */
  interface WireWriter {
    long load(TableName table, List<Column> columns, WireStream rows);
  }
}
