package io.rowferry.activities.snapshot;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lends a snapshot's transaction to one reader, and tracks whether it can be used again. */
final class BorrowedSession implements SourceSession {
  private final SourceSession session;
  private volatile boolean broken;
  private @Nullable RowStream unfinished;

  BorrowedSession(SourceSession session) {
    this.session = session;
  }

  /**
   * Reads any unfinished result to its end, because dropping the connection would lose the
   * snapshot. Returns false if the transaction is no longer usable.
   */
  boolean finishReading() {
    try {
      for (RowStream rows = unfinished; rows != null && !broken; rows = unfinished) {
        rows.next();
      }
    } catch (StoreException lost) {
      return false;
    }
    return !broken;
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    RowStream rows = watched(() -> session.read(selection, chunk, batchRows));
    RowStream watched =
        () -> {
          Optional<RowBatch> batch = watched(() -> Optional.ofNullable(rows.next()));
          if (batch.isEmpty()) {
            unfinished = null;
          }
          return batch.orElse(null);
        };
    unfinished = watched;
    return watched;
  }

  /** After any error, a server may have rolled the transaction back. */
  private <T> T watched(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (RuntimeException | OutOfMemoryError e) {
      broken = true;
      throw e;
    }
  }

  @Override
  public Table shape(Selection selection) {
    return session.shape(selection);
  }

  @Override
  public Map<Selection, List<Column>> currentColumns(List<Selection> selections) {
    return watched(() -> session.currentColumns(selections));
  }

  @Override
  public Splitter splitter() {
    return session.splitter();
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    return session.highest(selection, column, ceiling);
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return session.mayRead(selection, table);
  }

  @Override
  public Catalog catalog() {
    return session.catalog();
  }

  @Override
  public String bulkStatement() {
    return session.bulkStatement();
  }

  @Override
  public void abort() {
    broken = true;
    session.abort();
  }

  /** The snapshot closes its own transactions. */
  @Override
  public void close() {}
}
