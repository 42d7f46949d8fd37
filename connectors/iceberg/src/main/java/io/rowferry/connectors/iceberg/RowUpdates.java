package io.rowferry.connectors.iceberg;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes some columns of rows. It reads each old row, deletes it, and writes it again with the new
 * values.
 */
final class RowUpdates {
  private static final long MAX_BYTES = 16 << 20;
  private static final int CELL_OVERHEAD = 24;

  private final TableEdit edit;
  private final List<NestedField> all;
  private final int[] targets;
  private final List<NestedField> key;
  private final KeyHasher givenKeys;
  private final KeyHasher wholeKeys;
  private final EditLog.Action action;
  private final List<Integer> columns;

  /** What becomes of a change whose row the table does not have. */
  private enum Missing {
    REFUSE,
    INSERT,
    SKIP
  }

  @SuppressWarnings(
      "ArrayRecordComponent") // It is never compared, and its cells are changed in place.
  private record OldRow(LiveFile file, int position, HashValue128 key, byte[][] cells) {}

  /**
   * @param action {@link EditLog.Action#UPDATE} or {@link EditLog.Action#MERGE}
   * @param columns the ids of the fields to set, which are the first columns of each batch
   */
  RowUpdates(TableEdit edit, EditLog.Action action, List<Integer> columns, List<NestedField> key) {
    this.edit = edit;
    this.action = action;
    this.columns = columns;
    this.key = key;
    givenKeys =
        KeyHasher.at(
            key,
            index ->
                action == EditLog.Action.MERGE
                    ? columns.indexOf(key.get(index).fieldId())
                    : columns.size() + index);
    List<NestedField> fields = edit.table().schema().columns();
    all = fields;
    targets = columns.stream().mapToInt(IcebergTable.ids(fields)::indexOf).toArray();
    wholeKeys = new KeyHasher(key, fields);
    IcebergTypes.parquetSchema(fields);
  }

  void apply(RowStream rows) {
    apply(rows, action == EditLog.Action.MERGE ? Missing.INSERT : Missing.REFUSE);
  }

  /**
   * Makes decided changes again. A row that another writer has deleted meanwhile stays deleted,
   * unless the change has all that a new row needs.
   */
  void replay(RowStream rows) {
    boolean inserts =
        action == EditLog.Action.MERGE
            && all.stream()
                .allMatch(field -> field.isOptional() || columns.contains(field.fieldId()));
    apply(rows, inserts ? Missing.INSERT : Missing.SKIP);
  }

  /**
   * Each search decodes the row groups that hold its rows, so many rows are searched for at once.
   */
  private void apply(RowStream rows, Missing missing) {
    RowBatch many = null;
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      many = many == null ? new RowBatch(batch.columns(), RowBatch.DEFAULT_ROWS) : many;
      for (int row = 0; row < batch.rows(); row++) {
        many.addRow(batch, row);
      }
      if (many.sizeInBytes() + (long) CELL_OVERHEAD * many.rows() * all.size() >= MAX_BYTES / 2) {
        apply(many, 0, many.rows(), missing);
        many.clear();
      }
    }
    if (many != null) {
      apply(many, 0, many.rows(), missing);
    }
  }

  private void apply(RowBatch changes, int first, int end, Missing missing) {
    Optional<List<OldRow>> old = readOld(changes, first, end);
    if (old.isEmpty()) {
      apply(changes, first, (first + end) / 2, missing);
      apply(changes, (first + end) / 2, end, missing);
      return;
    }
    Map<HashValue128, List<byte[][]>> rows = new LinkedHashMap<>();
    old.get()
        .forEach(
            row -> rows.computeIfAbsent(row.key(), absent -> new ArrayList<>(1)).add(row.cells()));
    RowBatch one = new RowBatch(all.size(), 1);
    for (int row = first; row < end; row++) {
      List<byte[][]> found =
          givenKeys.hasNull(changes, row) ? null : rows.remove(givenKeys.hash(changes, row));
      if (found == null && missing == Missing.SKIP) {
        continue;
      }
      if (found == null && missing == Missing.REFUSE) {
        throw StoreException.badRow("The row to be updated is not in the replica.", null);
      }
      for (byte[][] cells : found == null ? List.<byte[][]>of(new byte[all.size()][]) : found) {
        for (int column = 0; column < targets.length; column++) {
          // A column may have been dropped between a decision and its replay.
          if (targets[column] >= 0) {
            cells[targets[column]] = changes.cell(row, column);
          }
        }
        one.clear();
        Stream.of(cells).forEach(one::add);
        rows.computeIfAbsent(wholeKeys.hash(one, 0), absent -> new ArrayList<>(1)).add(cells);
      }
    }
    edit.write(all, stream(rows.values().stream().flatMap(List::stream).iterator()))
        .forEach(edit.files()::add);
    old.get().forEach(row -> row.file().delete(row.position()));
    // A merge is noted by its files, which are far smaller than their rows.
    if (action == EditLog.Action.UPDATE) {
      edit.log().addRows(action, IcebergTable.ids(key), columns, changes, first, end);
    }
  }

  /** Empty if the rows need too much memory, and can be split. */
  private Optional<List<OldRow>> readOld(RowBatch changes, int first, int end) {
    KeyHashes hashes = new KeyHashes();
    for (int row = first; row < end; row++) {
      if (!givenKeys.hasNull(changes, row)) {
        givenKeys.add(changes, row, hashes, row);
      }
    }
    Map<LiveFile, RoaringBitmap> positions = new LinkedHashMap<>();
    edit.find(
        key,
        hashes,
        givenKeys,
        (index, file, position) -> {
          positions.computeIfAbsent(file, absent -> new RoaringBitmap()).add(position);
          return true;
        });
    List<OldRow> old = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<LiveFile, RoaringBitmap> file : positions.entrySet()) {
      DataFileRows rows = edit.files().read(file.getKey(), all, file.getValue());
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          byte[][] cells = new byte[all.size()][];
          for (int column = 0; column < cells.length; column++) {
            cells[column] = batch.cell(row, column);
            bytes += CELL_OVERHEAD + batch.length(row, column);
          }
          old.add(new OldRow(file.getKey(), rows.position(row), wholeKeys.hash(batch, row), cells));
        }
        if (bytes > MAX_BYTES && end - first > 1) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(old);
  }

  private RowStream stream(Iterator<byte[][]> rows) {
    RowBatch batch = new RowBatch(all.size(), RowBatch.DEFAULT_ROWS);
    return () -> {
      batch.clear();
      while (rows.hasNext() && !batch.isFull()) {
        Stream.of(rows.next()).forEach(batch::add);
      }
      return batch.rows() == 0 ? null : batch;
    };
  }
}
