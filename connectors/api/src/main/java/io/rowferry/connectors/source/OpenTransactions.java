package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/** The transactions that may yet commit a row below the highest watermark that a reader sees. */
public interface OpenTransactions {
  /** For a store whose writers take turns, so that none can commit behind another. */
  OpenTransactions NONE = without(Optional.empty());

  /** For a store that does not show them. */
  OpenTransactions HIDDEN =
      without(Optional.of("Rowferry cannot see the open transactions of this kind of database"));

  /**
   * One transaction.
   *
   * @param id the same for as long as it is open, except that being prepared may change it
   * @param owner who has it, in the words that an administrator needs to find it
   */
  record Transaction(String id, boolean prepared, String owner) {}

  /** Why a row may arrive below the column's highest value although {@link #list} is empty. */
  Optional<String> hiddenWriters(Selection selection, Column column);

  /** Those of other sessions, as of now. Empty if the server gives no current answer. */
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
