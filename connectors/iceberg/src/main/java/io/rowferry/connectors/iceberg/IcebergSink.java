package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.TimedCommits;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.sink.TypeLookup;
import io.rowferry.connectors.sink.TypePromotion;
import io.rowferry.connectors.sink.TypedWriter;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.apache.iceberg.DataFile;

/** A session that writes Iceberg tables. */
final class IcebergSink implements SinkSession {
  private final Warehouse warehouse;
  private final IcebergTransaction transaction;
  private final IcebergDdl ddl;

  IcebergSink(Warehouse warehouse) {
    this.warehouse = warehouse;
    transaction = new IcebergTransaction(warehouse);
    ddl = new IcebergDdl(warehouse, transaction::redefined);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE
        .with(SinkTables.class, () -> new IcebergSinkTables(transaction))
        .with(DdlExecutor.class, () -> ddl)
        .with(TypePromotion.class, () -> ddl)
        .with(TypeLookup.class, () -> ddl)
        .with(Staging.class, () -> new IcebergMerging(transaction))
        .with(Merging.class, () -> new IcebergMerging(transaction))
        .with(Transactions.class, () -> Runnable::run)
        .with(RowEditor.class, () -> new IcebergRowEditor(transaction))
        .with(TypedWriter.class, () -> table -> true)
        .with(VersionedTables.class, () -> transaction)
        .with(TimedCommits.class, () -> warehouse.settings()::commitInterval);
  }

  @Override
  public Catalog catalog() {
    return warehouse;
  }

  @Override
  public LedgerStorage records() {
    return transaction.records();
  }

  @Override
  public StepLocks locks() {
    return transaction;
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return ddl;
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    if (!StagingTable.isStaging(table)) {
      return transaction.edit(table, edit -> edit.insert(edit.table().fieldsFor(columns), rows));
    }
    // Chunks only add records, so that any number of them can commit side by side.
    StagingTable staging = transaction.staging(table);
    String owner = staging.require(LedgerStorage.Lock.SHARED).id();
    IcebergTable target = staging.target(warehouse);
    List<DataFile> files = new DataFileWriter(target, owner).write(target.fieldsFor(columns), rows);
    staging.put(target, files.stream().map(LiveFile::added).toList());
    return files.stream().mapToLong(DataFile::recordCount).sum();
  }

  @Override
  public void commit() {
    transaction.commit();
  }

  @Override
  public void rollback() {
    transaction.rollback();
  }

  @Override
  public void abort() {
    transaction.stop();
  }

  @Override
  public void close() {
    transaction.close();
  }
}
