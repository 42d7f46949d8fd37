package io.rowferry.connectors.file;

import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/** A plain file appears whole, but a reader of a feed may see only a part of a load. */
record FeedWriters(FileTables fileTables) implements OpenTransactions {
  @Override
  public Optional<String> hiddenWriters(Selection selection, Column column) {
    return Feed.find(fileTables, selection.table())
        .map(feed -> "a feed's files appear one after another");
  }

  @Override
  public Optional<List<Transaction>> list() {
    return Optional.of(List.of());
  }
}
