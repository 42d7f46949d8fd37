package io.rowferry.connectors.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.rowferry.connectors.batch.RowStream;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * One transaction's changes to a table or a staging table. It also notes the key of each committed
 * row that it deletes, so that it can be made again after another writer has moved those rows.
 */
final class TableEdit implements AutoCloseable {
  private final TableFiles files;
  private final TableCache cache;
  private final String owner;

  /** Each entry's number is an index into {@link #keys}. */
  private final HashRun deletedKeys = new HashRun(0);

  private final List<List<Integer>> keys = new ArrayList<>();
  private boolean replacesAll;
  private boolean copiesOldValues;

  /** The start of an edit's file. The added files and the deleted keys follow it. */
  record StoredEdit(
      int version, boolean replacesAll, List<List<Integer>> keys, int files, long deletedKeys) {}

  TableEdit(TableFiles files, TableCache cache, String owner) {
    this.files = files;
    this.cache = cache;
    this.owner = owner;
  }

  TableFiles files() {
    return files;
  }

  IcebergTable table() {
    return files.table();
  }

  String owner() {
    return owner;
  }

  /** Call it before old rows are written again with some of the values that they have now. */
  void copyOldValues() {
    copiesOldValues = true;
  }

  /**
   * Whether it would undo another writer's change, which the table has got since the edit began.
   */
  boolean isStale(IcebergTable now) {
    return copiesOldValues && !now.keepsRowsOf(files.snapshotId());
  }

  void clear() {
    replacesAll = true;
    files.clear();
  }

  /** Writes files that are not part of the table until they are added. */
  List<LiveFile> write(List<NestedField> fields, RowStream rows) {
    return new DataFileWriter(table(), owner)
        .write(fields, rows).stream().map(LiveFile::added).toList();
  }

  long insert(List<NestedField> fields, RowStream rows) {
    List<LiveFile> written = write(fields, rows);
    written.forEach(files::add);
    return written.stream().mapToLong(file -> file.data().recordCount()).sum();
  }

  /** {@code hasher} is the one that made the hashes. */
  void find(List<NestedField> key, KeyHashes hashes, KeyHasher hasher, KeyIndex.Matches matches) {
    cache.index(key).find(files, hashes, file -> hasher.mayBeIn(file, key.get(0)), matches);
  }

  /** Deletes one row for each hash. If any has no row, it deletes nothing and returns false. */
  boolean deleteOneEach(List<NestedField> key, KeyHashes hashes, KeyHasher hasher) {
    Map<LiveFile, RoaringBitmap> taken = new HashMap<>();
    List<Runnable> deletes = new ArrayList<>();
    int number = keyNumber(key);
    find(
        key,
        hashes,
        hasher,
        (index, file, position) -> {
          boolean free =
              taken.computeIfAbsent(file, absent -> new RoaringBitmap()).checkedAdd(position);
          if (free) {
            deletes.add(
                () -> delete(file, position, number, hashes.high(index), hashes.low(index)));
          }
          return !free;
        });
    if (deletes.size() < hashes.size()) {
      return false;
    }
    deletes.forEach(Runnable::run);
    return true;
  }

  /** Deletes the rows with these keys, and counts them. */
  long delete(List<NestedField> key, KeyHashes hashes, KeyHasher hasher) {
    long[] count = {0};
    int number = keyNumber(key);
    find(
        key,
        hashes,
        hasher,
        (index, file, position) -> {
          delete(file, position, number, hashes.high(index), hashes.low(index));
          count[0]++;
          return true;
        });
    return count[0];
  }

  /** Deletes one live row, whose key has this hash. */
  void delete(LiveFile file, int position, List<NestedField> key, HashValue128 hash) {
    delete(
        file,
        position,
        keyNumber(key),
        hash.getMostSignificantBits(),
        hash.getLeastSignificantBits());
  }

  void delete(LiveFile file, int position, int keyNumber, long high, long low) {
    file.delete(position);
    if (!file.isAdded()) {
      deletedKeys.add(high, low, keyNumber);
    }
  }

  int keyNumber(List<NestedField> key) {
    List<Integer> ids = IcebergTable.ids(key);
    if (!keys.contains(ids)) {
      keys.add(ids);
    }
    return keys.indexOf(ids);
  }

  /** Writes all that {@link #replay} needs. */
  void save(OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
    List<LiveFile> added = files.files().stream().filter(LiveFile::isAdded).toList();
    long deleted = replacesAll ? 0 : deletedKeys.size();
    writeText(
        out,
        IcebergJson.write(
            new StoredEdit(IcebergJson.VERSION, replacesAll, keys, added.size(), deleted)));
    for (LiveFile file : added) {
      writeText(out, file.store(table()));
    }
    for (long index = 0; index < deleted; index++) {
      out.writeLong(deletedKeys.high(index));
      out.writeLong(deletedKeys.low(index));
      out.writeInt((int) deletedKeys.number(index));
    }
    out.flush();
  }

  /** Makes a saved edit again. A row that another writer has deleted meanwhile stays deleted. */
  void replay(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
    StoredEdit stored = IcebergJson.read(readText(in), StoredEdit.class);
    List<LiveFile> added = new ArrayList<>();
    for (int i = 0; i < stored.files(); i++) {
      added.add(LiveFile.restore(table(), readText(in)));
    }
    if (stored.replacesAll()) {
      clear();
    }
    KeyHashes hashes = new KeyHashes();
    for (long i = 0; i < stored.deletedKeys(); i++) {
      long high = in.readLong();
      long low = in.readLong();
      int key = in.readInt();
      if (hashes.isFull() || (hashes.size() > 0 && hashes.number(0) != key)) {
        deleteAgain(stored, hashes);
      }
      hashes.add(high, low, key);
    }
    deleteAgain(stored, hashes);
    added.forEach(files::add);
  }

  @Override
  public void close() {
    deletedKeys.close();
  }

  private void deleteAgain(StoredEdit stored, KeyHashes hashes) {
    if (hashes.size() > 0) {
      cache
          .index(table().fieldsById(stored.keys().get((int) hashes.number(0))))
          .find(
              files,
              hashes,
              file -> true,
              (index, file, position) -> {
                file.delete(position);
                return false;
              });
      hashes.clear();
    }
  }

  private static void writeText(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readInt()), UTF_8);
  }
}
