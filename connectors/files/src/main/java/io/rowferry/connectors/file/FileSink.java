package io.rowferry.connectors.file;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.ChunkStaging;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.Feeds;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.TypedWriter;
import io.rowferry.connectors.table.BlankTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes each chunk as a part file in a {@link StagingFolder}, so readers never see a half-written
 * target.
 */
final class FileSink implements SinkSession, Catalog, BlankTables {
  private final FileTables fileTables;
  private final Storage storage;
  private final JournalState ledger;
  private final JournalLedgerStorage records;
  private final EarlyJoins earlyJoins;
  private final List<String> uncommitted = new ArrayList<>();
  private final List<Runnable> afterCommit = new ArrayList<>();

  FileSink(FileTables fileTables, JournalState ledger, EarlyJoins earlyJoins) {
    if (fileTables.isPattern()) {
      throw StoreException.permanent(
          "A sink's path cannot contain the wildcards * or ?. Name one file or one folder.");
    }
    if (fileTables.feedSettings().requested() && fileTables.soleTable().isPresent()) {
      throw StoreException.permanent("A feed or partitions need a folder. End the URL in /.");
    }
    this.fileTables = fileTables;
    this.storage = fileTables.storage();
    this.ledger = ledger;
    this.earlyJoins = earlyJoins;
    this.records = ledger.records();
  }

  @Override
  public Capabilities capabilities() {
    FileStaging staging = new FileStaging(fileTables, records, ledger, earlyJoins);
    return Capabilities.NONE
        .with(SinkTables.class, () -> new StagingFolders(fileTables, records, earlyJoins))
        .with(BlankTables.class, () -> this)
        .with(TypedWriter.class, () -> this::acceptsTypedCells)
        .withOptional(
            Feeds.class,
            () ->
                fileTables.soleTable().isPresent()
                    ? Optional.empty()
                    : Optional.of(new FileFeeds(fileTables, records, ledger)))
        .with(Staging.class, () -> staging)
        .with(AtomicReplace.class, () -> staging)
        .with(ChunkStaging.class, () -> staging);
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
    return new FileTableGenerator(fileTables);
  }

  @Override
  public Optional<String> tableId(TableName table) {
    return StorageErrors.call(storage, () -> storage.find(fileTables.pathToWrite(table)))
        .map(StoredFile::version)
        .or(
            () ->
                Feed.find(fileTables, table).flatMap(Feed::latest).map(StoredLoad::completeSince));
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return fileTables.identity(fileTables.typeToWrite());
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    List<StoredFile> files =
        fileTables.files().stream()
            .filter(file -> fileTables.typeOf(file).equals(fileTables.typeToWrite()))
            .toList();
    return Stream.concat(fileTables.entries(files).stream(), fileTables.feedEntries().stream())
        .distinct()
        .toList();
  }

  @Override
  public Optional<TableName> soleTable() {
    return fileTables.soleTable();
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
    return new FileSource(fileTables).describe(name);
  }

  @Override
  public boolean isBlank(TableName name) {
    return Feed.find(fileTables, name).isEmpty()
        && new BlankFiles(fileTables)
            .allBlank(
                StorageErrors.call(
                        storage, () -> FileStaging.base(storage, fileTables.pathToWrite(name)))
                    .stream()
                    .toList());
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    StagingFolder stagingFolder = new StagingFolder(fileTables, records, table);
    FileFormat format = fileTables.format(fileTables.typeToWrite());
    int chunk = Integer.parseInt(records.step().name().replaceAll("\\D", ""));
    Optional<EarlyJoin> earlyJoin =
        storage.canAppend() ? earlyJoins.of(stagingFolder, format, columns) : Optional.empty();
    earlyJoin.ifPresent(join -> join.begin(chunk));
    String path = stagingFolder.newPath();
    uncommitted.add(path);
    long[] written = new long[1];
    StoredFile part =
        StorageErrors.call(
            storage,
            () -> {
              storage.write(
                  path,
                  out ->
                      written[0] =
                          stagingFolder.isPacked()
                              ? PackedRows.write(out, rows)
                              : format.write(out, columns, rows));
              return storage.find(path).orElseThrow(() -> new NoSuchFileException(path));
            });
    stagingFolder.add(chunk, part, written[0]);
    earlyJoin.ifPresent(join -> afterCommit.add(() -> join.add(chunk, part)));
    return written[0];
  }

  private boolean acceptsTypedCells(TableName table) {
    return fileTables.format(fileTables.typeToWrite()).acceptsTypedCells()
        && !new StagingFolder(fileTables, records, table).isPacked();
  }

  @Override
  public void commit() {
    records.commit();
    uncommitted.clear();
    afterCommit.forEach(Runnable::run);
    afterCommit.clear();
  }

  /**
   * If a commit seemed to fail but did succeed, this deletes a recorded part. The audit detects
   * that.
   */
  @Override
  public void rollback() {
    records.rollback();
    afterCommit.clear();
    try {
      for (String path : uncommitted) {
        storage.delete(path);
      }
    } catch (IOException | StoreException unreachable) {
      // The part has no ledger record, and is deleted with its staging folder.
    }
    uncommitted.clear();
  }

  @Override
  public String formatSettings() {
    return fileTables.formatSettings();
  }

  @Override
  public void abort() {
    fileTables.storage().stop();
  }

  @Override
  public void close() {
    rollback();
  }
}
