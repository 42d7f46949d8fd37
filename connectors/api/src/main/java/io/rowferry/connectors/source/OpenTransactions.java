package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/**
 * Lists the open transactions, which may still commit a row below the highest visible watermark.
 */
public interface OpenTransactions extends Capability {
  /** For a store with one writer at a time, where rows cannot commit out of order. */
  OpenTransactions NONE =
      new OpenTransactions() {
        @Override
        public Optional<String> hiddenWriters(Selection selection, Column column) {
          return Optional.empty();
        }

        @Override
        public Optional<List<Transaction>> list() {
          return Optional.of(List.of());
        }
      };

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
}
