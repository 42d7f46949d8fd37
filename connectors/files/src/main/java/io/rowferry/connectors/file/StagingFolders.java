package io.rowferry.connectors.file;

import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;

/** The stages. A file itself is only ever replaced whole, so no step asks about one. */
record StagingFolders(FileTables folder, LedgerStorage records) implements SinkTables {
  @Override
  public boolean exists(TableName table) {
    return stage(table).exists();
  }

  @Override
  public long count(TableName table) {
    return stage(table).rows();
  }

  @Override
  public boolean isEmpty(TableName table) {
    return count(table) == 0;
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }

  @Override
  public void deleteRows(TableName table) {
    stage(table).forget();
  }

  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    throw new UnsupportedOperationException("This sink lacks " + Ability.REJECTS);
  }

  @Override
  public void drop(TableName table) {
    stage(table).drop();
  }

  @Override
  public void analyze(TableName table) {}

  private StagingFolder stage(TableName table) {
    return new StagingFolder(folder, records, table);
  }
}
