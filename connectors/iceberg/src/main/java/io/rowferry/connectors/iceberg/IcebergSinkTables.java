package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Operations on whole tables and staging tables. */
record IcebergSinkTables(IcebergTransaction transaction) implements SinkTables {
  @Override
  public boolean exists(TableName table) {
    return StagingTable.isStaging(table)
        ? transaction.staging(table).find(LedgerStorage.Lock.NONE).isPresent()
        : transaction.find(table).isPresent();
  }

  @Override
  public Optional<String> id(TableName table) {
    return transaction.lineage(table);
  }

  @Override
  public long count(TableName table) {
    if (hasLostItsTarget(table)) {
      return 0;
    }
    TableFiles files = transaction.files(table);
    return StagingTable.isStaging(table) ? countPresent(files) : files.count();
  }

  @Override
  public boolean isEmpty(TableName table) {
    return hasLostItsTarget(table) || transaction.files(table).isEmpty();
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }

  @Override
  public void deleteRows(TableName table) {
    if (StagingTable.isStaging(table)) {
      transaction.staging(table).clear();
      return;
    }
    transaction.sweepAfterCommit(table);
    transaction.edit(
        table,
        edit -> {
          edit.clear();
          return true;
        });
  }

  @Override
  public void drop(TableName table) {
    if (StagingTable.isStaging(table)) {
      StagingTable staging = transaction.staging(table);
      staging
          .find(LedgerStorage.Lock.EXCLUSIVE)
          .ifPresent(stored -> transaction.sweepAfterCommit(stored.target()));
      staging.drop();
      return;
    }
    transaction
        .find(table)
        .ifPresent(
            found -> {
              // A drop cannot be undone, so first make sure that the session still holds its locks.
              transaction.records().validate();
              transaction.warehouse().drop(found);
              OrphanFiles.deleteAll(found);
              transaction.dropped(table);
            });
  }

  /** Each commit has its files' statistics already. */
  @Override
  public void analyze(TableName table) {}

  @Override
  public void checkWritable(TableName table) {
    transaction.find(table).ifPresent(IcebergTable::checkWritable);
  }

  /** No snapshot has a staged file, so another engine's removal of orphans may have taken it. */
  private static long countPresent(TableFiles staged) {
    Map<String, Set<String>> listed = new HashMap<>();
    long rows = 0;
    for (LiveFile file : staged.files()) {
      int slash = file.location().lastIndexOf('/');
      Set<String> names =
          listed.computeIfAbsent(
              file.location().substring(0, slash),
              folder -> Set.copyOf(staged.table().io().names(folder)));
      rows += names.contains(file.location().substring(slash + 1)) ? file.liveRows() : 0;
    }
    return rows;
  }

  private boolean hasLostItsTarget(TableName table) {
    return StagingTable.isStaging(table)
        && !transaction.staging(table).hasTarget(transaction.warehouse());
  }
}
