package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.FileCatalog;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Writes each chunk as a part of a {@link StagingFolder}. No reader of a file ever sees half of it.
 */
final class FileSink implements SinkSession, FileCatalog {
  private final FileTables folder;
  private final Storage storage;
  private final JournalState ledger;
  private final JournalLedgerStorage records;
  private final List<String> uncommitted = new ArrayList<>();

  FileSink(FileTables folder, JournalState ledger) {
    if (folder.isPattern()) {
      throw StoreException.permanent("A sink is a file or a folder, and its path takes no * or ?.");
    }
    this.folder = folder;
    this.storage = folder.storage();
    this.ledger = ledger;
    this.records = ledger.records();
  }

  @Override
  public Set<Ability> abilities() {
    return Set.of(Ability.TABLES, Ability.STAGING);
  }

  @Override
  public LedgerStorage records() {
    return records;
  }

  @Override
  public StepLocks locks() {
    return records;
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new FileTableGenerator(folder);
  }

  @Override
  public SinkTables tables() {
    return new StagingFolders(folder, records);
  }

  @Override
  public Optional<String> tableId(TableName table) {
    return StorageErrors.call(storage, () -> storage.find(folder.pathToWrite(table)))
        .map(StoredFile::version);
  }

  @Override
  public Staging staging() {
    return new FileStaging(folder, records, ledger);
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return folder.identity(folder.typeToWrite());
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    return folder.entries(
        folder.files().stream()
            .filter(file -> folder.typeOf(file).equals(folder.typeToWrite()))
            .toList());
  }

  @Override
  public Optional<TableName> soleTable() {
    return folder.soleTable();
  }

  /** On macOS and Windows, T.csv and t.csv are one file. */
  @Override
  public boolean isCaseSensitive() {
    return false;
  }

  @Override
  public boolean hasDottedNames() {
    return true;
  }

  @Override
  public Table describe(TableName name) {
    return new FileSource(folder).describe(name);
  }

  @Override
  public boolean isBlank(TableName name) {
    return new BlankFiles(folder)
        .areAll(
            StorageErrors.call(storage, () -> FileStaging.base(storage, folder.pathToWrite(name)))
                .stream()
                .toList());
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    StagingFolder stage = new StagingFolder(folder, records, table);
    FileFormat format = folder.format(folder.typeToWrite());
    String path = stage.newPath();
    uncommitted.add(path);
    long[] written = new long[1];
    StoredFile part =
        StorageErrors.call(
            storage,
            () -> {
              storage.write(path, out -> written[0] = format.write(out, columns, rows));
              return storage.find(path).orElseThrow(() -> new NoSuchFileException(path));
            });
    stage.add(Integer.parseInt(records.step().name().replaceAll("\\D", "")), part, written[0]);
    return written[0];
  }

  @Override
  public void commit() {
    records.commit();
    uncommitted.clear();
  }

  /** Should a commit that seemed to fail have been made, the audit finds its part gone. */
  @Override
  public void rollback() {
    records.rollback();
    try {
      for (String path : uncommitted) {
        storage.delete(path);
      }
    } catch (IOException | StoreException unreachable) {
      // The part has no record, and goes when its stage is dropped.
    }
    uncommitted.clear();
  }

  @Override
  public String formatSettings() {
    return folder.formatSettings();
  }

  @Override
  public void abort() {
    folder.storage().stop();
  }

  @Override
  public void close() {
    rollback();
  }
}
