package io.rowferry.connectors.iceberg;

import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a snapshot or of a staging table, together with a transaction's changes to them. */
final class TableFiles {
  private final TreeMap<String, LiveFile> files = new TreeMap<>();
  private final List<LiveFile> cleared = new ArrayList<>();
  private final Runnable checkStopped;
  private final long snapshotId;
  private IcebergTable table;

  /** Holds no files yet. */
  TableFiles(IcebergTable table, long snapshotId, Runnable checkStopped) {
    this.table = table;
    this.snapshotId = snapshotId;
    this.checkStopped = checkStopped;
  }

  /** Lists a snapshot's files. The id is -1 for a table that has no snapshot. */
  static TableFiles of(
      IcebergTable table, long snapshotId, DeleteFiles deletes, Runnable checkStopped) {
    TableFiles all = new TableFiles(table, snapshotId, checkStopped);
    if (snapshotId != -1) {
      try {
        IcebergErrors.call(() -> all.addFilesOfSnapshot(deletes));
      } catch (StoreException e) {
        throw LostFiles.explain(table, snapshotId, e);
      }
    }
    deletes.retain(
        all.files().stream()
            .flatMap(file -> file.deleteFiles().stream())
            .map(DeleteFile::location)
            .collect(toSet()));
    return all;
  }

  IcebergTable table() {
    return table;
  }

  /** Takes on a later definition of the table. The files stay as they are. */
  void redefine(IcebergTable later) {
    table = later;
  }

  long snapshotId() {
    return snapshotId;
  }

  /** Sorted by location. */
  List<LiveFile> files() {
    return List.copyOf(files.values());
  }

  Optional<LiveFile> file(String location) {
    return Optional.ofNullable(files.get(location));
  }

  /** The snapshot's files that {@link #clear} has removed. */
  List<LiveFile> cleared() {
    return cleared;
  }

  void add(LiveFile file) {
    files.put(file.location(), file);
  }

  void clear() {
    files.values().stream().filter(file -> !file.isAdded()).forEach(cleared::add);
    files.clear();
  }

  long count() {
    return files.values().stream().mapToLong(LiveFile::liveRows).sum();
  }

  boolean isEmpty() {
    return files.values().stream().allMatch(file -> file.liveRows() == 0);
  }

  /** Reads the file's deleted rows too. */
  DataFileRows readAll(LiveFile file, List<NestedField> fields) {
    return read(file, fields, DataFileRows.allPositions(file.data()));
  }

  DataFileRows read(LiveFile file, List<NestedField> fields, RoaringBitmap positions) {
    return new DataFileRows(
        table, file.data(), fields, positions, RowBatch.DEFAULT_ROWS, checkStopped);
  }

  /** Reads the live rows of these files, one file after another. */
  RowStream read(List<LiveFile> some, List<NestedField> fields, int batchRows) {
    Iterator<LiveFile> each = some.iterator();
    return new RowStream() {
      private RowStream current = () -> null;

      @Override
      public @Nullable RowBatch next() {
        RowBatch batch = current.next();
        while (batch == null && each.hasNext()) {
          LiveFile file = each.next();
          current =
              new DataFileRows(
                  table, file.data(), fields, file.livePositions(), batchRows, checkStopped);
          batch = current.next();
        }
        return batch;
      }
    };
  }

  /**
   * Passes on the hashes of a file's live keys, a bounded number at a time. Each hash has its row's
   * position as its number.
   */
  void forEachKeys(
      LiveFile file,
      List<NestedField> key,
      KeyHasher hasher,
      boolean withNulls,
      Consumer<KeyHashes> action) {
    KeyHashes hashes = new KeyHashes();
    DataFileRows rows = read(file, key, file.livePositions());
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        if (withNulls || !hasher.hasNull(batch, row)) {
          hasher.add(batch, row, hashes, rows.position(row));
        }
        if (hashes.isFull()) {
          action.accept(hashes);
          hashes.clear();
        }
      }
    }
    action.accept(hashes);
  }

  private boolean addFilesOfSnapshot(DeleteFiles deletes) throws IOException {
    TableScan scan = table.through(new DraftOperations(table, "")).newScan();
    if (!table.key().isEmpty()) {
      scan = scan.includeColumnStats(table.key().stream().map(NestedField::name).toList());
    }
    try (CloseableIterable<FileScanTask> tasks = scan.useSnapshot(snapshotId).planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile data = task.file();
        List<DeleteFile> its = task.deletes();
        add(new LiveFile(data, its, () -> deletes.positions(table(), data, its)));
      }
    }
    return true;
  }
}
