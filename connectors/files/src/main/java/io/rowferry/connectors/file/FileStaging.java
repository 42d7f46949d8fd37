package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.ChunkStaging;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Publishes staged parts in three steps: join them, record the joined file in the ledger, and move
 * it into place. A retry finds that record, so rows are never added twice. A stale attempt cannot
 * repeat the move, because the joined file is gone.
 *
 * <p>In S3 a move copies every byte again, so there the parts of a large replacement are joined
 * straight into the target. Repeating that does no harm.
 */
record FileStaging(
    FileTables fileTables, JournalLedgerStorage records, JournalState ledger, EarlyJoins earlyJoins)
    implements Staging, AtomicReplace, ChunkStaging {
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    new StagingFolder(fileTables, records, staging).create();
  }

  @Override
  public void append(TableName target, TableName staging, List<Column> columns) {
    publish(target, staging, columns, false);
  }

  @Override
  public void replace(TableName target, TableName staging, List<Column> columns) {
    publish(target, staging, columns, true);
  }

  @Override
  public void expectReplace(TableName staging) {
    new StagingFolder(fileTables, records, staging).markAsReplacement();
  }

  private void publish(
      TableName target, TableName staging, List<Column> columns, boolean replacing) {
    Storage storage = fileTables.storage();
    String path = fileTables.pathToWrite(target);
    StagingFolder stagingFolder = new StagingFolder(fileTables, records, staging);
    StorageErrors.run(
        storage,
        () -> {
          Optional<StagingFolder.Part> earlier = stagingFolder.joined();
          if (replacing && earlier.isEmpty() && joinOver(path, staging, columns)) {
            return;
          }
          StagingFolder.Part joined =
              earlier.isPresent()
                  ? earlier.get()
                  : join(staging, replacing ? Optional.empty() : base(storage, path), columns);
          FileCommit commit = new FileCommit(storage, joined, stagingFolder.pathOf(joined), path);
          StorageErrors.Action beforeMove =
              () -> {
                records.validate();
                new BlankFiles(fileTables)
                    .saveColumns(
                        stagingFolder.pathOf(joined),
                        path,
                        joined.rows() == 0 && joined.base().isEmpty(),
                        columns);
              };
          if (!(replacing
              ? commit.replace(beforeMove)
              : commit.extend(beforeMove, earlier.isPresent()))) {
            JournalLedgerStorage separate = ledger.records();
            new StagingFolder(fileTables, separate, staging).forgetJoined(joined);
            separate.commit();
            throw StoreException.retryable(
                path + " was changed by another writer, and does not have the new rows yet.");
          }
        });
  }

  @Override
  public boolean mayBePublished(TableName staging) {
    StagingFolder stagingFolder = new StagingFolder(fileTables, records, staging);
    return stagingFolder.joined().isPresent() || stagingFolder.overwritten().isPresent();
  }

  @Override
  public void deleteChunk(TableName staging, int chunk) {
    new StagingFolder(fileTables, records, staging).remove(chunk);
  }

  /** Returns the file that rows are appended to. An empty file counts as missing. */
  static Optional<StoredFile> base(Storage storage, String path) throws IOException {
    return storage.find(path).filter(file -> file.size() > 0);
  }

  private StagingFolder.Part join(
      TableName staging, Optional<StoredFile> base, List<Column> columns) throws IOException {
    JournalLedgerStorage separate = ledger.records();
    StagingFolder stagingFolder = new StagingFolder(fileTables, separate, staging);
    Map<StoredFile, Long> parts = allParts(stagingFolder);
    FileFormat format = fileTables.format(fileTables.typeToWrite());
    if (base.isPresent()) {
      checkColumns(format, base.get(), columns);
    }
    List<StoredFile> files = List.copyOf(parts.keySet());
    Optional<EarlyJoin> early = earlyJoins.remove(stagingFolder).filter(join -> base.isEmpty());
    Optional<String> draft =
        early.isPresent()
            ? early
                .get()
                .finish(fileTables.storage(), format.withTail(files, stagingFolder.newPath()))
            : Optional.empty();
    String path =
        draft.isPresent()
            ? draft.get()
            : format.join(base.orElse(null), files, columns, stagingFolder.newPath());
    StoredFile file =
        fileTables.storage().find(path).orElseThrow(() -> new NoSuchFileException(path));
    StagingFolder.Part joined =
        new StagingFolder.Part(
            file.name(),
            parts.values().stream().mapToLong(Long::longValue).sum(),
            file.size(),
            base.map(StoredFile::sizeAndVersion).orElse(""));
    stagingFolder.recordJoined(joined);
    records.validate();
    separate.commit();
    return joined;
  }

  /**
   * Joins the parts straight into the target. Returns false, and does nothing, if a move is better.
   */
  private boolean joinOver(String path, TableName staging, List<Column> columns)
      throws IOException {
    Storage storage = fileTables.storage();
    FileFormat format = fileTables.format(fileTables.typeToWrite());
    Optional<byte[]> lead = format.lead(columns);
    if (lead.isEmpty()) {
      return false;
    }
    JournalLedgerStorage separate = ledger.records();
    StagingFolder stagingFolder = new StagingFolder(fileTables, separate, staging);
    List<StoredFile> parts = List.copyOf(allParts(stagingFolder).keySet());
    if (!storage.prefersConcatenatingOver(path, parts.stream().mapToLong(StoredFile::size).sum())) {
      return false;
    }
    stagingFolder.recordOverwritten(path);
    records.validate();
    separate.commit();
    List<StoredFile> inputs = new ArrayList<>(format.withTail(parts, stagingFolder.newPath()));
    String leadPath = stagingFolder.newPath();
    storage.write(leadPath, out -> out.write(lead.get()));
    inputs.add(0, storage.find(leadPath).orElseThrow(() -> new NoSuchFileException(leadPath)));
    storage.concatenateOver(
        path,
        inputs,
        () -> {
          records.validate();
          new BlankFiles(fileTables).saveColumns(leadPath, path, false, columns);
        });
    return true;
  }

  private static Map<StoredFile, Long> allParts(StagingFolder stagingFolder) {
    Map<StoredFile, Long> parts = stagingFolder.rowsByPart();
    if (parts.size() != stagingFolder.chunks() || parts.isEmpty()) {
      throw StoreException.retryable("The staged rows were lost.");
    }
    return parts;
  }

  /** The parts were written in the column order that the target had when the run began. */
  private static void checkColumns(FileFormat format, StoredFile base, List<Column> columns) {
    List<String> now = Column.names(StorageErrors.on(base, () -> format.extend(base, columns)));
    if (!now.toString().equalsIgnoreCase(Column.names(columns).toString())) {
      throw StoreException.permanent(
          "%s now has the columns %s, and the run was planned for %s. No row was added. Run the job again."
              .formatted(base.name(), now, Column.names(columns)));
    }
  }
}
