package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Publishing joins the parts, records the whole, and moves it into place. A repeat finds the
 * record, so rows are never added twice; and a file that is gone cannot be moved by an attempt that
 * wakes late.
 */
record FileStaging(FileTables folder, JournalLedgerStorage records, JournalState ledger)
    implements Staging {
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    new StagingFolder(folder, records, staging).create();
  }

  @Override
  public void publish(
      TableName target, TableName staging, List<Column> columns, boolean replacing) {
    Storage storage = folder.storage();
    String path = folder.pathToWrite(target);
    StagingFolder stage = new StagingFolder(folder, records, staging);
    StorageErrors.run(
        storage,
        () -> {
          Optional<StagingFolder.Part> earlier = stage.whole();
          StagingFolder.Part whole =
              earlier.isPresent()
                  ? earlier.get()
                  : join(staging, replacing ? Optional.empty() : base(storage, path), columns);
          FileCommit placement = new FileCommit(storage, whole, stage.pathOf(whole), path);
          StorageErrors.Deed beforeMove =
              () -> {
                records.validate();
                new BlankFiles(folder)
                    .noteColumns(
                        stage.pathOf(whole),
                        path,
                        whole.rows() == 0 && whole.base().isEmpty(),
                        columns);
              };
          if (!(replacing
              ? placement.replace(beforeMove)
              : placement.extend(beforeMove, earlier.isPresent()))) {
            JournalLedgerStorage apart = ledger.records();
            new StagingFolder(folder, apart, staging).forgetWhole(whole);
            apart.commit();
            throw StoreException.retryable(
                path + " was changed by another writer, and does not have the new rows yet.");
          }
        });
  }

  @Override
  public boolean mayBePublished(TableName staging) {
    return new StagingFolder(folder, records, staging).whole().isPresent();
  }

  @Override
  public void deleteChunk(TableName staging, int chunk) {
    new StagingFolder(folder, records, staging).remove(chunk);
  }

  @Override
  public void insertAll(TableName target, TableName staging, List<String> columns) {
    throw new UnsupportedOperationException("A file is published with its columns' types.");
  }

  @Override
  public void replace(TableName target, TableName staging, List<String> columns) {
    throw new UnsupportedOperationException("A file is published with its columns' types.");
  }

  /** The file that rows are added to. An empty one is as good as none. */
  static Optional<StoredFile> base(Storage storage, String path) throws IOException {
    return storage.find(path).filter(file -> file.size() > 0);
  }

  private StagingFolder.Part join(
      TableName staging, Optional<StoredFile> base, List<Column> columns) throws IOException {
    JournalLedgerStorage apart = ledger.records();
    StagingFolder stage = new StagingFolder(folder, apart, staging);
    Map<StoredFile, Long> parts = stage.rowsByPart();
    if (parts.size() != stage.chunks() || parts.isEmpty()) {
      throw StoreException.retryable("The staged rows were lost.");
    }
    FileFormat format = folder.format(folder.typeToWrite());
    if (base.isPresent()) {
      checkColumns(format, base.get(), columns);
    }
    String path =
        format.join(base.orElse(null), List.copyOf(parts.keySet()), columns, stage.newPath());
    StoredFile file = folder.storage().find(path).orElseThrow(() -> new NoSuchFileException(path));
    StagingFolder.Part whole =
        new StagingFolder.Part(
            file.name(),
            parts.values().stream().mapToLong(Long::longValue).sum(),
            file.size(),
            base.map(StoredFile::sizeAndVersion).orElse(""));
    stage.addWhole(whole);
    records.validate();
    apart.commit();
    return whole;
  }

  /** The parts have their fields in the order of the file that was there when the run began. */
  private static void checkColumns(FileFormat format, StoredFile base, List<Column> columns) {
    List<String> now = Column.names(StorageErrors.on(base, () -> format.extend(base, columns)));
    if (!now.toString().equalsIgnoreCase(Column.names(columns).toString())) {
      throw StoreException.permanent(
          "%s now has the columns %s, and the run was planned for %s. No row was added. Run the job again."
              .formatted(base.name(), now, Column.names(columns)));
    }
  }
}
