package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/**
 * Lists the open transactions, which may still commit a row below the highest visible watermark.
 */
public interface OpenTransactions {
  /** For a store with one writer at a time, where rows cannot commit out of order. */
  OpenTransactions NONE = without(Optional.empty());

  /** For a store that does not show them. */
  OpenTransactions HIDDEN =
      without(Optional.of("Rowferry cannot see the open transactions of this kind of database"));

  /**
   * One transaction.
   *
   * @param id stays the same while it is open, although preparing it may change the id
   * @param owner identifies its session, so that an administrator can find it
   */
  record Transaction(String id, boolean prepared, String owner) {}

  /** Explains why a row may still arrive below the highest value even if {@link #list} is empty. */
  Optional<String> hiddenWriters(Selection selection, Column column);

  /** Lists the open transactions of other sessions. Empty if the server has no current list. */
  Optional<List<Transaction>> list();

  private static OpenTransactions without(Optional<String> hiddenWriters) {
    return new OpenTransactions() {
      @Override
      public Optional<String> hiddenWriters(Selection selection, Column column) {
        return hiddenWriters;
      }

      @Override
      public Optional<List<Transaction>> list() {
        return Optional.of(List.of());
      }
    };
  }
}
