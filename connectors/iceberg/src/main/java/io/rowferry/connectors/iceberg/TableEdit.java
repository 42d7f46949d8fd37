package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.iceberg.EditLog.Action;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * One transaction's changes to a table or a staging table. Each is also noted in an {@link
 * EditLog}. If another writer commits first, the log is run again on that writer's snapshot. The
 * result is then the same as if the whole transaction had come later.
 */
final class TableEdit implements AutoCloseable {
  private final TableFiles files;
  private final TableCache cache;
  private final String owner;
  private final EditLog log = new EditLog();

  TableEdit(TableFiles files, TableCache cache, String owner) {
    this.files = files;
    this.cache = cache;
    this.owner = owner;
  }

  /** Whoever changes these files directly must note the operation in {@link #log}. */
  TableFiles files() {
    return files;
  }

  EditLog log() {
    return log;
  }

  IcebergTable table() {
    return files.table();
  }

  void clear() {
    files.clear();
    log.add(Action.CLEAR, List.of(), "");
  }

  /** Writes files that are not part of the table until they are added. */
  List<LiveFile> write(List<NestedField> fields, RowStream rows) {
    return new DataFileWriter(table(), owner)
        .write(fields, rows).stream().map(LiveFile::added).toList();
  }

  void add(LiveFile file) {
    files.add(file);
    log.add(Action.ADD, List.of(), file.store(table()));
  }

  long insert(List<NestedField> fields, RowStream rows) {
    List<LiveFile> written = write(fields, rows);
    written.forEach(this::add);
    return written.stream().mapToLong(file -> file.data().recordCount()).sum();
  }

  /** {@code hasher} is the one that made the hashes. */
  void find(List<NestedField> key, KeyHashes hashes, KeyHasher hasher, KeyIndex.Matches matches) {
    cache.index(key).find(files, hashes, file -> hasher.range().mayBeIn(file, key.get(0)), matches);
  }

  /** Deletes the rows with these keys, and counts them. */
  long delete(List<NestedField> key, KeyHashes hashes, KeyHasher hasher) {
    long count = deleteFound(key, hashes, hasher.range(), true);
    log.addHashes(Action.DELETE, IcebergTable.ids(key), hashes, hasher.range());
    return count;
  }

  /** Deletes live rows of one file. Each hash has its row's position as its number. */
  void deleteFrom(LiveFile file, List<NestedField> key, KeyHashes hashes) {
    for (int index = 0; index < hashes.size(); index++) {
      file.delete((int) hashes.number(index));
    }
    log.addHashes(Action.DELETE, IcebergTable.ids(key), hashes, KeyRange.ANY);
  }

  /** Deletes the rows that have the keys of a file, which the edit must then add. */
  void deleteKeysOf(LiveFile file, List<NestedField> key) {
    if (!files.isEmpty()) {
      KeyHasher hasher = new KeyHasher(key);
      files.forEachKeys(
          file, key, hasher, false, hashes -> deleteFound(key, hashes, hasher.range(), true));
    }
    log.add(Action.DELETE_KEYS_OF, IcebergTable.ids(key), file.store(table()));
  }

  /** Merges files that have only some of the columns. An updated row keeps its other values. */
  void mergeColumns(List<LiveFile> staged, List<NestedField> fields, List<NestedField> key) {
    List<Integer> columns = IcebergTable.ids(fields);
    if (files.isEmpty()) {
      staged.forEach(files::add);
    } else {
      new RowUpdates(this, Action.MERGE, columns, key)
          .apply(files.read(staged, fields, RowBatch.DEFAULT_ROWS));
    }
    staged.forEach(file -> log.addMerge(IcebergTable.ids(key), columns, file.store(table())));
  }

  /** Deletes one row for each hash. If any has no row, it deletes nothing and returns false. */
  boolean deleteOneEach(List<NestedField> key, KeyHashes hashes, KeyHasher hasher) {
    Map<LiveFile, RoaringBitmap> taken = new HashMap<>();
    find(
        key,
        hashes,
        hasher,
        (index, file, position) ->
            !taken.computeIfAbsent(file, absent -> new RoaringBitmap()).checkedAdd(position));
    if (taken.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()
        < hashes.size()) {
      return false;
    }
    taken.forEach(LiveFile::delete);
    log.addHashes(Action.DELETE_ONE_EACH, IcebergTable.ids(key), hashes, hasher.range());
    return true;
  }

  /** Version 2 of Iceberg has no defaults, so every row is written again. */
  void fill(NestedField field, RowBatch value) {
    List<NestedField> all = table().schema().columns();
    int index = all.indexOf(field);
    List<LiveFile> old = files.files();
    RowStream rows = files.read(old, all, RowBatch.DEFAULT_ROWS);
    byte[] cell = value.cell(0, 0);
    write(
            all,
            () -> {
              RowBatch batch = rows.next();
              for (int row = 0; batch != null && row < batch.rows(); row++) {
                batch.set(row, index, cell);
              }
              return batch;
            })
        .forEach(files::add);
    old.forEach(file -> file.delete(file.livePositions()));
    log.addRows(Action.FILL, List.of(), List.of(field.fieldId()), value, 0, 1);
  }

  /** Writes all that {@link #replay} needs. No change may follow. */
  void save(OutputStream out) throws IOException {
    log.save(out);
  }

  /** Runs a saved edit again. It is already decided, so a row that is gone is not an error. */
  void replay(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
    while (true) {
      EditLog.StoredOperation operation = EditLog.readOperation(in);
      List<NestedField> key = table().fieldsById(operation.key());
      switch (operation.action()) {
        case CLEAR -> clear();
        case ADD -> add(LiveFile.restore(table(), operation.file()));
        case DELETE_KEYS_OF -> deleteKeysOf(LiveFile.restore(table(), operation.file()), key);
        case DELETE, DELETE_ONE_EACH ->
            deleteFound(
                key,
                EditLog.readHashes(in, operation),
                new KeyRange(operation.lowest(), operation.highest()),
                operation.action() == Action.DELETE);
        case UPDATE ->
            new RowUpdates(this, Action.UPDATE, operation.columns(), key)
                .replay(RowStream.of(EditLog.readRows(in, operation)));
        case MERGE -> mergeAgain(operation, key);
        case FILL -> {
          RowBatch value = EditLog.readRows(in, operation);
          NestedField field = table().schema().asStruct().field(operation.columns().get(0));
          if (field != null) {
            fill(field, value);
          }
        }
        case END -> {
          return;
        }
      }
    }
  }

  @Override
  public void close() {
    log.close();
  }

  private long deleteFound(
      List<NestedField> key, KeyHashes hashes, KeyRange range, boolean everyMatch) {
    long[] count = {0};
    cache
        .index(key)
        .find(
            files,
            hashes,
            file -> range.mayBeIn(file, key.get(0)),
            (index, file, position) -> {
              file.delete(position);
              count[0]++;
              return everyMatch;
            });
    return count[0];
  }

  private void mergeAgain(EditLog.StoredOperation operation, List<NestedField> key) {
    List<NestedField> fields =
        table().schema().columns().stream()
            .filter(field -> operation.columns().contains(field.fieldId()))
            .toList();
    List<LiveFile> staged = List.of(LiveFile.restore(table(), operation.file()));
    new RowUpdates(this, Action.MERGE, IcebergTable.ids(fields), key)
        .replay(files.read(staged, fields, RowBatch.DEFAULT_ROWS));
  }
}
