package io.rowferry.connectors.file;

import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * Table operations on staging folders. Target files are only ever replaced whole, so only {@link
 * #isEmpty} is called for a target, to check a feed's watermark.
 */
record StagingFolders(FileTables fileTables, LedgerStorage records, EarlyJoins earlyJoins)
    implements SinkTables {
  @Override
  public boolean exists(TableName table) {
    return stagingFolder(table).exists();
  }

  @Override
  public long count(TableName table) {
    return stagingFolder(table).rows();
  }

  @Override
  public boolean isEmpty(TableName table) {
    return Feed.find(fileTables, table)
        .map(feed -> feed.files().isEmpty())
        .orElseGet(() -> count(table) == 0);
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }

  @Override
  public void deleteRows(TableName table) {
    stagingFolder(table).forget();
  }

  @Override
  public void drop(TableName table) {
    earlyJoins.remove(stagingFolder(table));
    stagingFolder(table).drop();
  }

  @Override
  public void analyze(TableName table) {}

  private StagingFolder stagingFolder(TableName table) {
    return new StagingFolder(fileTables, records, table);
  }
}
