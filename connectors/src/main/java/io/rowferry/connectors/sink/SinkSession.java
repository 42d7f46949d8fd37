package io.rowferry.connectors.sink;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** A session that writes. Everything is part of one transaction until {@link #commit}. */
public interface SinkSession extends Session {
  /** How many sessions can usefully write at once. */
  int mostWriters();

  Records records();

  StepLocks locks();

  Designer designer();

  Tables tables();

  Constraints constraints();

  Staging staging();

  /**
   * Writes every row exactly, by the store's bulk path, or throws.
   *
   * @return the number of rows
   */
  long load(TableName table, List<Column> columns, RowStream rows);

  default Optional<WireWriter> wire() {
    return Optional.empty();
  }

  /** Runs a statement of {@link Designer}'s. */
  void execute(String statement);

  /** Runs the user's own statement, with triggers and foreign keys at work as they usually are. */
  void executeForUser(String statement);

  /** Runs the work; if it throws, only its own writes are undone. */
  void undoOnFailure(Runnable work);

  void commit();

  /**
   * Commits without waiting for the disk. A crash may undo the transaction, but only as a whole.
   */
  default void commitLazily() {
    commit();
  }

  void rollback();

  /** Writes what a like engine's wire reader gave. */
  interface WireWriter {
    long load(TableName table, List<Column> columns, WireStream rows);
  }
}
